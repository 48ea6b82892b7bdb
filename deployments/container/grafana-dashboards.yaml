apiVersion: 1
providers:
  - {name: hourgate, type: file, options: {path: /etc/grafana/dashboards}}

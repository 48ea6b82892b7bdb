global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

alerting:
  alertmanagers:
    - static_configs:
        - targets: ["127.0.0.1:9093"]

scrape_configs:
  # One job for each deployment, with "hourgate" in its name. List every instance, whatever its roles.
  - job_name: hourgate
    static_configs:
      - targets: ["127.0.0.1:9640"]

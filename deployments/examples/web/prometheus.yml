# Each "host" is what that machine's records have in "hostname".
global: {scrape_interval: 15s}
scrape_configs:
  - job_name: nginx
    static_configs: [{targets: ["127.0.0.1:9113"], labels: {host: web1}}]
  - job_name: haproxy
    static_configs: [{targets: ["127.0.0.1:8405"], labels: {host: lb1}}]

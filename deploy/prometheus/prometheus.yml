global:
  scrape_interval: 5s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

# Compose's DNS answers a service's name with all its containers, so scaled workers are found as they come and go.
scrape_configs:
  - job_name: worker
    dns_sd_configs:
      - { names: [worker], type: A, port: 9464, refresh_interval: 5s }
  - job_name: feed
    static_configs:
      - targets: ["feed:8080"]
  - job_name: monitor
    static_configs:
      - targets: ["monitor:8081"]

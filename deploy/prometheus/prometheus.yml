global:
  scrape_interval: 15s
  evaluation_interval: 15s
rule_files: [alerts.yml]
scrape_configs:
  - job_name: svodka
    static_configs:
      - targets: ["worker:8080"]

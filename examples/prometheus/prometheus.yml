global:
  scrape_interval: 1s

scrape_configs:
  - job_name: node
    static_configs:
      - targets: ['127.0.0.1:19100']
  - job_name: prometheus
    static_configs:
      - targets: ['127.0.0.1:19090']

remote_write:
  - url: http://127.0.0.1:18765/api/v1/write
    queue_config:
      batch_send_deadline: 1s

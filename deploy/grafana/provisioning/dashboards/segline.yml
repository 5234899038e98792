apiVersion: 1
providers:
  - name: segline
    type: file
    options:
      path: /etc/grafana/dashboards

apiVersion: 1

providers:
  - name: Tufa
    type: file
    options:
      path: $TUFA_EXAMPLE/dashboards

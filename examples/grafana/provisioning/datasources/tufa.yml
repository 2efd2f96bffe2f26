apiVersion: 1

datasources:
  - name: Tufa
    uid: tufa
    type: postgres
    url: 127.0.0.1:8765
    user: grafana
    secureJsonData:
      password: $TUFA_PASSWORD
    jsonData:
      database: tufa
      sslmode: disable
      postgresVersion: 1500
      timeInterval: 1s

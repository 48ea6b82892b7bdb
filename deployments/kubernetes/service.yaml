apiVersion: v1
kind: Service
metadata:
  name: hourgate
  labels: {app.kubernetes.io/name: hourgate}
spec:
  selector: {app.kubernetes.io/name: hourgate}
  # In an outage every pod is unready, and that is when the page and the metrics are wanted.
  publishNotReadyAddresses: true
  ports:
    - {name: http, port: 9640, targetPort: http}

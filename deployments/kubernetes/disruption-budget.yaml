apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: hourgate
spec:
  maxUnavailable: 1
  # Otherwise an outage of Kafka or storage would block every drain of a node.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: hourgate}

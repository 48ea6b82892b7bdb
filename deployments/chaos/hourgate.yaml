# The waits are short, so that faults often meet a commit or a publication.
name: $name
kafka: {brokers: [$brokers], session_timeout: 3s}
storage: {root: "$root"}
http: {listen: "127.0.0.1:0"}
sources:
  - name: text
    topics: [$topic]
    readiness: {idle_after: 3s, revise_after: 2s}
    commit: {age: 3s}
loaders:
  - {name: refine, type: refine, retries: 10}

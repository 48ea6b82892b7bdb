kafka: {brokers: ["localhost:9092"]}
storage: {root: data}
sources:
  - name: nginx
    topics: [nginx]
    fields: {time: msec, host: hostname, sequence: null, process: null, id: request_id}
    checks:
      served:
        prometheus: http://127.0.0.1:9090
        query: sum by (host) (increase(nginx_http_requests_total[1h]))
        warn: 1
        fail: 3
loaders:
  - name: requests
    type: refine
    columns:
      - {name: ts, from: msec, type: timestamp}
      - {name: hostname, type: string}
      - {name: method, type: string}
      - {name: uri, type: string}
      - {name: status, type: bigint}
      - {name: bytes, type: bigint}
      - {name: request_time, type: double}
      - {name: user_agent, type: string}
      - {name: agent, from: user_agent, type: user_agent}
      - {name: rest, type: rest}

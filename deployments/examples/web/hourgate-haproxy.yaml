kafka: {brokers: ["localhost:9092"]}
storage: {root: data}
sources:
  - name: haproxy
    topics: [haproxy]
    fields: {time: ts, host: hostname, sequence: null, process: null, id: request_id}
    checks:
      served:
        prometheus: http://127.0.0.1:9090
        query: sum by (host) (increase(haproxy_frontend_http_requests_total{proxy="web"}[1h]))
        warn: 1
        fail: 3
loaders:
  - name: requests
    type: refine
    columns:
      - {name: ts, type: timestamp}
      - {name: hostname, type: string}
      - {name: method, type: string}
      - {name: uri, type: string}
      - {name: status, type: bigint}
      - {name: bytes, type: bigint}
      - {name: active_ms, type: bigint}
      - {name: user_agent, type: string}
      - {name: agent, from: user_agent, type: user_agent}
      - {name: rest, type: rest}

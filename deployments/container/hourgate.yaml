# For compose.yaml.
kafka: {brokers: [kafka:19092]}
storage: {root: /var/lib/hourgate/data}
http: {listen: ":9640"}
sources: [{name: text, topics: [webrequest_text]}]
loaders: [{name: refine, type: refine}]

# The waits are short, so that faults often meet a commit or a publication.
# settings.py fills in the variables.
name: $name
kafka: {brokers: [$brokers], session_timeout: 3s}
storage: {root: "$root"$s3}
http: {listen: "127.0.0.1:0"}
sources:
  - name: text
    topics: $topics
    fields: $fields
    path: $path
    flags: $flags
    readiness:
      grace: $grace
      idle_after: $idle_after
      max_wait: $max_wait
      revise_after: $revise_after
      reopen_window: ${reopen_hours}h
    commit: {age: $commit_age, size: $commit_size}
    limits: $limits
loaders:
  - {name: refine, type: refine, retries: 10}

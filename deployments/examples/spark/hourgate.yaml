# Refine on Spark, an application of your own, and the hour's partitions in Hive.
kafka: {brokers: [localhost:9092]}
storage: {root: hdfs://analytics/wmf/data}
sources:
  - {name: text, topics: [webrequest_text]}
loaders:
  - name: refine
    type: refine
    command: [spark-submit, --master, yarn, --deploy-mode, cluster]
    properties:
      spark.executorEnv.HADOOP_CONF_DIR: /etc/hadoop/conf
      spark.executor.memoryOverhead: 2g
  - name: hosts
    type: spark
    command: [spark-submit, --master, yarn, --deploy-mode, cluster, ./count_by_host.py]
    output: hosts/${source}/${YEAR}/${MONTH}/${DAY}/${HOUR}
    properties: {spark.executor.memory: 2g}
  - name: register
    type: hive
    after: [refine]
    command: [beeline, -u, "jdbc:hive2://hive.example.org:10000/"]
    properties: {database: wmf}

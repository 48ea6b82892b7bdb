"""A spark loader's application: count an hour's requests by host."""

from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()
print("application", spark.sparkContext.applicationId, flush=True)
conf = spark.sparkContext.getConf()

files = conf.get("spark.hourgate.files", "").split(",")
requests = spark.read.schema("hostname STRING").json(files)
requests.groupBy("hostname").count().write.json(conf.get("spark.hourgate.output", ""))

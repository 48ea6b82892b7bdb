<project xmlns="http://maven.apache.org/POM/4.0.0">
  <!-- Nothing is built: install.sh copies this jar into the cache. With it Spark reads and writes Iceberg tables. -->
  <modelVersion>4.0.0</modelVersion>
  <groupId>hourgate.local</groupId>
  <artifactId>iceberg-spark</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <dependencies>
    <dependency>
      <groupId>org.apache.iceberg</groupId>
      <artifactId>iceberg-spark-runtime-4.0_2.13</artifactId>
      <version>1.10.1</version>
    </dependency>
  </dependencies>
</project>

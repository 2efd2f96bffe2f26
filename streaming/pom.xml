<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.tufa</groupId>
    <artifactId>tufa</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>tufa-streaming</artifactId>
  <description>Column batches, keyed state and the operators.</description>

  <dependencies>
    <dependency>
      <groupId>dev.tufa</groupId>
      <artifactId>tufa-udf</artifactId>
    </dependency>
    <dependency>
      <groupId>com.datadoghq</groupId>
      <artifactId>sketches-java</artifactId>
    </dependency>
    <dependency>
      <groupId>it.unimi.dsi</groupId>
      <artifactId>fastutil-core</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.tufa</groupId>
      <artifactId>tufa-testing</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>

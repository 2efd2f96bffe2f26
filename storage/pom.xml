<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.tufa</groupId>
    <artifactId>tufa</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>tufa-storage</artifactId>
  <description>The log, column files, snapshots, and the jobs that keep derived streams.</description>

  <dependencies>
    <dependency>
      <groupId>dev.tufa</groupId>
      <artifactId>tufa-streaming</artifactId>
    </dependency>
    <dependency>
      <groupId>org.roaringbitmap</groupId>
      <artifactId>RoaringBitmap</artifactId>
    </dependency>
    <dependency>
      <groupId>org.xerial</groupId>
      <artifactId>sqlite-jdbc</artifactId>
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

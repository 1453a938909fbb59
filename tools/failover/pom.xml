<?xml version="1.0" encoding="UTF-8"?>
<!-- Only lists jars. Each profile is one class path, which jars.py asks Maven for. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>binlogue</groupId>
  <artifactId>failover-test</artifactId>
  <version>0</version>
  <packaging>pom</packaging>
  <profiles>
    <profile>
      <id>broker</id>
      <dependencies>
        <dependency>
          <groupId>org.apache.kafka</groupId>
          <artifactId>kafka_2.13</artifactId>
          <version>3.9.1</version>
        </dependency>
        <dependency>
          <groupId>org.slf4j</groupId>
          <artifactId>slf4j-simple</artifactId>
          <version>1.7.36</version>
        </dependency>
      </dependencies>
    </profile>
    <profile>
      <id>canal</id>
      <dependencies>
        <dependency>
          <groupId>com.alibaba.otter</groupId>
          <artifactId>canal.client</artifactId>
          <version>1.1.8</version>
        </dependency>
        <!-- canal.client leaves these two for its user to add. -->
        <dependency>
          <groupId>com.alibaba.otter</groupId>
          <artifactId>canal.protocol</artifactId>
          <version>1.1.8</version>
        </dependency>
        <dependency>
          <groupId>org.apache.kafka</groupId>
          <artifactId>kafka-clients</artifactId>
          <version>2.4.0</version>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>

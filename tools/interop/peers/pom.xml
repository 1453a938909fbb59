<?xml version="1.0" encoding="UTF-8"?>
<!-- One module a program, because their dependencies clash. Maven only fetches: Java runs each source file as it is. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>binlogue</groupId>
  <artifactId>interop</artifactId>
  <version>0</version>
  <packaging>pom</packaging>
  <modules>
    <module>maxwell</module>
    <module>canal</module>
    <module>debezium</module>
    <module>consumers</module>
  </modules>
</project>

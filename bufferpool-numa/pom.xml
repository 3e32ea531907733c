<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.bufferpool</groupId>
    <artifactId>bufferpool-parent</artifactId>
    <version>0.3.0</version>
  </parent>

  <artifactId>bufferpool-numa</artifactId>
  <name>bufferpool-numa</name>
  <description>Binds the pool's partitions to NUMA nodes and backs them with huge pages, on Linux.</description>

  <properties>
    <jna.version>5.19.1</jna.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.bufferpool</groupId>
      <artifactId>bufferpool-core</artifactId>
    </dependency>
    <dependency>
      <groupId>net.java.dev.jna</groupId>
      <artifactId>jna-jpms</artifactId>
      <version>${jna.version}</version>
    </dependency>
  </dependencies>

  <build>
    <testResources>
      <!-- Tells .ci/guest-suite where the libraries are. -->
      <testResource>
        <directory>src/test/resources</directory>
        <filtering>true</filtering>
      </testResource>
    </testResources>
    <plugins>
      <plugin><artifactId>maven-source-plugin</artifactId></plugin>
      <plugin>
        <artifactId>maven-javadoc-plugin</artifactId>
        <configuration>
          <!-- There is no API, so the module's own page is all that there is to document. -->
          <additionalOptions>--module io.bufferpool.numa</additionalOptions>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>

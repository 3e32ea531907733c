<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.bufferpool</groupId>
    <artifactId>bufferpool-parent</artifactId>
    <version>0.3.0</version>
    <relativePath>../../../pom.xml</relativePath>
  </parent>

  <artifactId>bufferpool-lucene</artifactId>
  <name>bufferpool-lucene</name>
  <description>A Lucene Directory that reads and writes through the pool.</description>

  <dependencies>
    <dependency>
      <groupId>io.bufferpool</groupId>
      <artifactId>bufferpool-core</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.lucene</groupId>
      <artifactId>lucene-core</artifactId>
      <version>${lucene.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.lucene</groupId>
      <artifactId>lucene-test-framework</artifactId>
      <version>${lucene.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.vintage</groupId>
      <artifactId>junit-vintage-engine</artifactId>
      <version>5.14.5</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.bufferpool</groupId>
      <artifactId>bufferpool-numa</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <systemPropertyVariables>
            <!-- Lucene's suites are random. Give -Dtests.seed for another run, as CI does. -->
            <tests.seed>83BB998231464003</tests.seed>
            <tests.directory>io.bufferpool.lucene.SuiteDirectory</tests.directory>
          </systemPropertyVariables>
        </configuration>
      </plugin>
      <plugin><artifactId>maven-source-plugin</artifactId></plugin>
      <plugin>
        <artifactId>maven-javadoc-plugin</artifactId>
        <configuration>
          <sourceFileIncludes>
            <include>module-info.java</include>
            <include>io/bufferpool/lucene/*.java</include>
          </sourceFileIncludes>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>

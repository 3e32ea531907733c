<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <!-- It has no parent, so that importing it manages only these artifacts. -->
  <groupId>io.bufferpool</groupId>
  <artifactId>bufferpool-bom</artifactId>
  <version>0.3.0</version>
  <packaging>pom</packaging>

  <name>bufferpool-bom</name>
  <description>One version for all of bufferpool's artifacts.</description>
  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0.txt</url>
    </license>
  </licenses>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>io.bufferpool</groupId>
        <artifactId>bufferpool-core</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.bufferpool</groupId>
        <artifactId>bufferpool-numa</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.bufferpool</groupId>
        <artifactId>bufferpool-lucene</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.bufferpool</groupId>
        <artifactId>bufferpool-h2</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.bufferpool</groupId>
        <artifactId>bufferpool-remote</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.bufferpool</groupId>
        <artifactId>bufferpool-s3</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <!-- These let a goal such as spotless:apply run over the whole build. -->
  <build>
    <pluginManagement>
      <plugins>
        <plugin><artifactId>maven-clean-plugin</artifactId><version>3.5.0</version></plugin>
        <plugin><artifactId>maven-install-plugin</artifactId><version>3.1.4</version></plugin>
        <plugin><artifactId>maven-checkstyle-plugin</artifactId><version>3.6.0</version></plugin>
        <plugin><groupId>com.diffplug.spotless</groupId><artifactId>spotless-maven-plugin</artifactId><version>3.11.0</version></plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>

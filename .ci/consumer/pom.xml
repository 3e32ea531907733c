<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <!-- A user's project: no parent, and one dependency. The script beside it builds and runs it. -->
  <groupId>consumer</groupId>
  <artifactId>consumer</artifactId>
  <version>1</version>

  <properties>
    <!-- core, numa, lucene, h2, remote or s3. An adapter needs its profile too. -->
    <library>core</library>
    <sources>src/main/java</sources>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>io.bufferpool</groupId>
        <artifactId>bufferpool-bom</artifactId>
        <version>0.3.0</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>io.bufferpool</groupId>
      <artifactId>bufferpool-${library}</artifactId>
    </dependency>
  </dependencies>

  <build>
    <sourceDirectory>${sources}</sourceDirectory>
    <directory>${project.basedir}/target/${library}</directory>
    <plugins>
      <plugin><artifactId>maven-resources-plugin</artifactId><version>3.3.1</version></plugin>
      <plugin><artifactId>maven-surefire-plugin</artifactId><version>3.5.6</version></plugin>
      <plugin><artifactId>maven-jar-plugin</artifactId><version>3.4.2</version></plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.16.0</version>
        <configuration>
          <compilerArgs><arg>-Xlint:all,-requires-automatic,-try</arg><arg>-Werror</arg></compilerArgs>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.9.0</version>
        <executions>
          <execution>
            <phase>package</phase>
            <goals><goal>copy-dependencies</goal></goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <stripVersion>true</stripVersion>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>lucene</id>
      <properties><library>lucene</library><sources>src/lucene/java</sources></properties>
      <dependencies>
        <dependency><groupId>org.apache.lucene</groupId><artifactId>lucene-core</artifactId><version>9.12.3</version></dependency>
      </dependencies>
    </profile>
    <profile>
      <id>h2</id>
      <properties><library>h2</library><sources>src/h2/java</sources></properties>
      <dependencies>
        <dependency><groupId>com.h2database</groupId><artifactId>h2</artifactId><version>2.6.260</version></dependency>
      </dependencies>
    </profile>
    <profile>
      <id>remote</id>
      <properties><library>remote</library><sources>src/remote/java</sources></properties>
    </profile>
    <profile>
      <id>s3</id>
      <properties><library>s3</library><sources>src/s3/java</sources></properties>
      <dependencies>
        <dependency><groupId>software.amazon.awssdk</groupId><artifactId>s3</artifactId><version>2.59.7</version></dependency>
      </dependencies>
    </profile>
  </profiles>
</project>

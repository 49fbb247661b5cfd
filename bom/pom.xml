<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <!-- It has no parent, whose versions of Netty and Arrow would be imported with it and override an application's. -->
  <groupId>dev.pyferry</groupId>
  <artifactId>pyferry-bom</artifactId>
  <version>0.1.0</version>
  <packaging>pom</packaging>
  <name>pyferry BOM</name>
  <description>Gives all of pyferry's artifacts one version.</description>

  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0</url>
    </license>
  </licenses>

  <developers>
    <developer>
      <name>The pyferry maintainers</name>
    </developer>
  </developers>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>dev.pyferry</groupId>
        <artifactId>pyferry-protocol</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.pyferry</groupId>
        <artifactId>pyferry-runtime</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.pyferry</groupId>
        <artifactId>pyferry-spring-boot-starter</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.pyferry</groupId>
        <artifactId>pyferry-duckdb</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.pyferry</groupId>
        <artifactId>pyferry-spark</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-deploy-plugin</artifactId>
          <version>3.1.4</version>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>

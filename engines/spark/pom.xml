<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.pyferry</groupId>
    <artifactId>pyferry-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>pyferry-spark</artifactId>
  <name>pyferry for Spark</name>
  <description>Python functions on Spark's Datasets.</description>

  <dependencies>
    <dependency>
      <groupId>dev.pyferry</groupId>
      <artifactId>pyferry-runtime</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql_2.13</artifactId>
      <version>${spark.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-mllib_2.13</artifactId>
      <version>${spark.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.pyferry</groupId>
      <artifactId>pyferry-duckdb</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <!-- Its build prepares the Python that the tests run. -->
    <dependency>
      <groupId>dev.pyferry</groupId>
      <artifactId>pyferry-worker</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- What spark-submit would add. Such short jobs are over before the optimising compiler pays. -->
          <argLine>
            --add-opens=java.base/java.nio=ALL-UNNAMED --add-opens=java.base/sun.nio.ch=ALL-UNNAMED
            --add-opens=java.base/java.lang.invoke=ALL-UNNAMED --add-opens=java.base/sun.util.calendar=ALL-UNNAMED
            -Dio.netty.tryReflectionSetAccessible=true -Dio.netty.noUnsafe=false -XX:TieredStopAtLevel=1
          </argLine>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- Adds the test on a cluster, whose Spark is the one inside the PySpark package. -->
    <profile>
      <id>spark</id>
      <build>
        <plugins>
          <plugin>
            <groupId>org.codehaus.mojo</groupId>
            <artifactId>exec-maven-plugin</artifactId>
            <executions>
              <execution>
                <id>spark-environment</id>
                <phase>generate-test-resources</phase>
                <goals>
                  <goal>exec</goal>
                </goals>
                <configuration>
                  <executable>${base.python}</executable>
                  <workingDirectory>${repository.root}</workingDirectory>
                  <commandlineArgs>${spark.environment.arguments}</commandlineArgs>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-surefire-plugin</artifactId>
            <configuration>
              <systemPropertyVariables>
                <spark.python>${repository.root}/.pyferry/spark/bin/python</spark.python>
              </systemPropertyVariables>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>

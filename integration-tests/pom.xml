<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.pyferry</groupId>
    <artifactId>pyferry-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>pyferry-integration-tests</artifactId>
  <description>Tests with real workers, through the public API only.</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <excludedGroups>large</excludedGroups>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.pyferry</groupId>
      <artifactId>pyferry-runtime</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>net.jqwik</groupId>
      <artifactId>jqwik</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>ch.qos.logback</groupId>
      <artifactId>logback-classic</artifactId>
      <version>1.6.8</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-loader</artifactId>
      <version>4.2.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>tools.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
      <version>3.1.8</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <profiles>
    <!-- Adds the tests tagged "large", which move gigabytes. -->
    <profile>
      <id>large</id>
      <properties>
        <excludedGroups/>
      </properties>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-surefire-plugin</artifactId>
            <configuration>
              <argLine>--add-opens=java.base/java.nio=ALL-UNNAMED -Xmx6g</argLine>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
    <!-- Adds the comparison with real PySpark, which is a large download and takes a minute or two. -->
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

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
    <unpublished>true</unpublished>
    <forkCount>2</forkCount>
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
    <dependency>
      <groupId>org.apache.arrow</groupId>
      <artifactId>arrow-memory-unsafe</artifactId>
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

  <profiles>
    <!-- The tests tagged "large" need this heap, so one JVM runs at a time. -->
    <profile>
      <id>large</id>
      <properties>
        <test.jvm.options>-Xmx6g</test.jvm.options>
        <forkCount>1</forkCount>
      </properties>
    </profile>
    <!-- The long soak runs on a JVM like a service's. -->
    <profile>
      <id>soak</id>
      <activation>
        <property>
          <name>test</name>
          <value>Soak</value>
        </property>
      </activation>
      <properties>
        <test.jvm.options/>
      </properties>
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

<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.pyferry</groupId>
    <artifactId>pyferry-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>pyferry-worker</artifactId>
  <packaging>pom</packaging>
  <description>Prepares the test environment, then lints, type-checks and tests all Python code.</description>

  <properties>
    <maven.deploy.skip>true</maven.deploy.skip>
  </properties>

  <profiles>
    <profile>
      <id>checks</id>
      <activation>
        <property>
          <name>!quick</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <groupId>org.codehaus.mojo</groupId>
            <artifactId>exec-maven-plugin</artifactId>
            <configuration>
              <executable>${test.python}</executable>
              <workingDirectory>${repository.root}</workingDirectory>
            </configuration>
            <executions>
              <execution>
                <id>environment</id>
                <phase>initialize</phase>
                <goals>
                  <goal>exec</goal>
                </goals>
                <configuration>
                  <commandlineArgs>${test.environment.arguments}</commandlineArgs>
                  <executable>${base.python}</executable>
                </configuration>
              </execution>
              <execution>
                <id>pytest</id>
                <phase>test</phase>
                <goals>
                  <goal>exec</goal>
                </goals>
                <configuration>
                  <commandlineArgs>-m pytest -q</commandlineArgs>
                  <skip>${skipTests}</skip>
                </configuration>
              </execution>
              <execution>
                <id>ruff-check</id>
                <phase>verify</phase>
                <goals>
                  <goal>exec</goal>
                </goals>
                <configuration>
                  <commandlineArgs>-m ruff check</commandlineArgs>
                </configuration>
              </execution>
              <execution>
                <id>ruff-format</id>
                <phase>verify</phase>
                <goals>
                  <goal>exec</goal>
                </goals>
                <configuration>
                  <commandlineArgs>-m ruff format --check</commandlineArgs>
                </configuration>
              </execution>
              <execution>
                <id>mypy</id>
                <phase>verify</phase>
                <goals>
                  <goal>exec</goal>
                </goals>
                <configuration>
                  <commandlineArgs>-m mypy --strict</commandlineArgs>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>

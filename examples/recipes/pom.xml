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

  <artifactId>pyferry-recipes</artifactId>
  <description>Short programs for what people use Python functions for.</description>

  <properties>
    <unpublished>true</unpublished>
    <!-- A pool uses the active virtual environment, so the programs need not name an interpreter. -->
    <recipes.environment>${repository.root}/.pyferry/test</recipes.environment>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.pyferry</groupId>
      <artifactId>pyferry-runtime</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.arrow</groupId>
      <artifactId>arrow-memory-unsafe</artifactId>
      <scope>runtime</scope>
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
          <!-- The programs run without opening java.nio, and so do their tests. -->
          <argLine>${test.jvm.options}</argLine>
          <environmentVariables>
            <VIRTUAL_ENV>${recipes.environment}</VIRTUAL_ENV>
          </environmentVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- -Drecipe=Checksums runs that program once it is built. -->
    <profile>
      <id>run</id>
      <activation>
        <property>
          <name>recipe</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <groupId>org.codehaus.mojo</groupId>
            <artifactId>exec-maven-plugin</artifactId>
            <executions>
              <execution>
                <id>environment</id>
                <phase>initialize</phase>
                <goals>
                  <goal>exec</goal>
                </goals>
                <configuration>
                  <executable>${base.python}</executable>
                  <commandlineArgs>${test.environment.arguments}</commandlineArgs>
                  <workingDirectory>${repository.root}</workingDirectory>
                </configuration>
              </execution>
              <execution>
                <id>recipe</id>
                <phase>package</phase>
                <goals>
                  <goal>exec</goal>
                </goals>
                <configuration>
                  <executable>${java.home}/bin/java</executable>
                  <arguments>
                    <argument>-classpath</argument>
                    <classpath/>
                    <argument>dev.pyferry.recipes.${recipe}</argument>
                  </arguments>
                  <environmentVariables>
                    <VIRTUAL_ENV>${recipes.environment}</VIRTUAL_ENV>
                  </environmentVariables>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>

<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.pyferry</groupId>
    <artifactId>pyferry-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>pyferry-runtime</artifactId>
  <name>pyferry</name>
  <description>The pyferry library. The Python worker ships inside this jar.</description>

  <properties>
    <!-- The scheduler's simulation runs long enough to gain from the optimising compiler. -->
    <test.jvm.options/>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.pyferry</groupId>
      <artifactId>pyferry-protocol</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.arrow</groupId>
      <artifactId>arrow-vector</artifactId>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
      <version>2.21.0</version>
    </dependency>
    <!-- Without this, an older Arrow brings older annotations than this databind can run with. -->
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-annotations</artifactId>
      <version>2.21</version>
    </dependency>
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-transport</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
    </dependency>
    <dependency>
      <groupId>io.micrometer</groupId>
      <artifactId>micrometer-core</artifactId>
      <version>1.18.0</version>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>net.jqwik</groupId>
      <artifactId>jqwik</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>net.razorvine</groupId>
      <artifactId>pickle</artifactId>
      <version>1.5</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-nop</artifactId>
      <scope>test</scope>
    </dependency>
    <!-- The allocator is the application's choice. Arrow would prefer this one to any other that it finds. -->
    <dependency>
      <groupId>org.apache.arrow</groupId>
      <artifactId>arrow-memory-unsafe</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <!-- Python runs the worker straight from a zip, so a pool has one file to unpack. -->
        <artifactId>maven-antrun-plugin</artifactId>
        <version>3.2.0</version>
        <executions>
          <execution>
            <phase>generate-resources</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <property name="from" value="${project.basedir}/../worker-python/src"/>
                <property name="to" value="${project.build.outputDirectory}/dev/pyferry/internal/pool"/>
                <copy file="${from}/pyferry/environment.py" todir="${to}" overwrite="true"/>
                <delete file="${to}/pyferry-worker.zip"/>
                <!-- A zip holds local times. Ant reads this format as local too, so the builder's zone leaves no trace. -->
                <zip destfile="${to}/pyferry-worker.zip" compress="false" modificationtime="01/01/2027 12:00 AM">
                  <fileset dir="${from}" includes="pyferry/**/*.py"/>
                  <zipfileset file="${from}/pyferry/worker/__main__.py" fullpath="__main__.py"/>
                </zip>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>

<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>dev.pyferry</groupId>
  <artifactId>pyferry-parent</artifactId>
  <version>0.1.0</version>
  <packaging>pom</packaging>
  <name>pyferry parent</name>
  <description>Runs Python functions from Java in a pool of worker processes.</description>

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

  <modules>
    <module>bom</module>
    <module>worker-python</module>
    <module>protocol</module>
    <module>runtime-jvm</module>
    <module>spring-boot-starter</module>
    <module>engines/duckdb</module>
    <module>engines/spark</module>
    <module>benchmarks</module>
    <module>benchmarks/spark</module>
    <module>conformance</module>
    <module>integration-tests</module>
    <module>cli</module>
    <module>examples/recipes</module>
    <module>project-tests</module>
  </modules>

  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <!-- The date of every entry in a jar, which makes two builds of one commit the same. -->
    <project.build.outputTimestamp>2027-01-01T00:00:00Z</project.build.outputTimestamp>
    <!-- A module that sets this is for the checkout alone, and no application can depend on it. -->
    <unpublished>false</unpublished>
    <maven.install.skip>${unpublished}</maven.install.skip>
    <maven.deploy.skip>${unpublished}</maven.deploy.skip>
    <maven.source.skip>${unpublished}</maven.source.skip>
    <maven.javadoc.skip>${unpublished}</maven.javadoc.skip>
    <arrow.version>19.0.0</arrow.version>
    <netty.version>4.2.21.Final</netty.version>
    <slf4j.version>2.0.20</slf4j.version>
    <spark.version>4.3.0</spark.version>
    <repository.root>${maven.multiModuleProjectDirectory}</repository.root>
    <!-- -Dstrict=false lists all warnings, where javac would stop at the first file that has one. -->
    <strict>true</strict>
    <!-- Most tests are over before the optimising compiler pays, and it would take nearly half of their CPU time. -->
    <test.jvm.options>-XX:TieredStopAtLevel=1 -XX:+UseSerialGC</test.jvm.options>
    <!-- "large" tests move gigabytes. "tooling" tests build Python environments, the launcher and the benchmarks. -->
    <excludedGroups>large,tooling</excludedGroups>
    <!-- The interpreter that the test environment is made from, and the environment itself. -->
    <base.python>python3</base.python>
    <test.python>${repository.root}/.pyferry/test/bin/python</test.python>
    <test.environment.arguments>-I worker-python/src/pyferry/environment.py .pyferry/environments --link .pyferry/test --requirements worker-python/requirements-test.txt</test.environment.arguments>
    <spark.environment.arguments>-I worker-python/src/pyferry/environment.py .pyferry/environments --link .pyferry/spark --requirements integration-tests/requirements-spark.txt</spark.environment.arguments>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>io.netty</groupId>
        <artifactId>netty-bom</artifactId>
        <version>${netty.version}</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
      <dependency>
        <groupId>org.apache.arrow</groupId>
        <artifactId>arrow-bom</artifactId>
        <version>${arrow.version}</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
      <dependency>
        <groupId>org.slf4j</groupId>
        <artifactId>slf4j-bom</artifactId>
        <version>${slf4j.version}</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
      <dependency>
        <groupId>org.junit</groupId>
        <artifactId>junit-bom</artifactId>
        <version>5.14.5</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
      <dependency>
        <groupId>com.fasterxml.jackson.core</groupId>
        <artifactId>jackson-core</artifactId>
        <version>2.21.0</version>
      </dependency>
      <dependency>
        <groupId>net.jqwik</groupId>
        <artifactId>jqwik</artifactId>
        <version>1.9.3</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>org.jspecify</groupId>
      <artifactId>jspecify</artifactId>
      <version>1.0.1</version>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <version>3.27.7</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-compiler-plugin</artifactId>
          <version>3.16.0</version>
          <configuration>
            <!-- Plain string concatenation: each invokedynamic site costs a new JVM milliseconds. -->
            <compilerArgs>
              <arg>-XDstringConcat=inline</arg>
            </compilerArgs>
            <!-- Tests run on the class path. .ci/embedding runs the jars on the module path. -->
            <useModulePath>false</useModulePath>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-resources-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <version>3.5.1</version>
          <configuration>
            <archive>
              <manifest>
                <addDefaultImplementationEntries>true</addDefaultImplementationEntries>
              </manifest>
            </archive>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-install-plugin</artifactId>
          <version>3.2.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-deploy-plugin</artifactId>
          <version>3.1.4</version>
        </plugin>
        <plugin>
          <artifactId>maven-dependency-plugin</artifactId>
          <version>3.11.0</version>
        </plugin>
        <plugin>
          <groupId>org.codehaus.mojo</groupId>
          <artifactId>exec-maven-plugin</artifactId>
          <version>3.6.4</version>
        </plugin>
        <plugin>
          <artifactId>maven-surefire-plugin</artifactId>
          <version>3.6.1</version>
          <configuration>
            <!-- For Arrow's own readers and writers, which some tests use. pyferry needs no flag. -->
            <argLine>--add-opens=java.base/java.nio=ALL-UNNAMED ${test.jvm.options}</argLine>
            <useModulePath>false</useModulePath>
            <failIfNoSpecifiedTests>false</failIfNoSpecifiedTests>
            <systemPropertyVariables>
              <repository.root>${repository.root}</repository.root>
              <jqwik.reporting.onlyfailures>true</jqwik.reporting.onlyfailures>
              <test.python>${test.python}</test.python>
              <junit.jupiter.execution.timeout.default>5m</junit.jupiter.execution.timeout.default>
            </systemPropertyVariables>
          </configuration>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>

  <profiles>
    <!-- -Dquick builds the jars and nothing else. -->
    <profile>
      <id>quick</id>
      <activation>
        <property>
          <name>quick</name>
        </property>
      </activation>
      <properties>
        <maven.test.skip>true</maven.test.skip>
      </properties>
    </profile>
    <!-- Leaves no test out, and runs the tests on a JVM with its usual compilers and collector. -->
    <profile>
      <id>large</id>
      <properties>
        <excludedGroups/>
        <test.jvm.options/>
      </properties>
    </profile>
    <!-- A test that -Dtest names runs whatever its tags. -->
    <profile>
      <id>named-tests</id>
      <activation>
        <property>
          <name>test</name>
        </property>
      </activation>
      <properties>
        <excludedGroups/>
      </properties>
    </profile>
    <!-- Adds what a Maven repository wants beside the jars: the licence, the sources and the Javadoc. -->
    <profile>
      <id>release</id>
      <build>
        <resources>
          <resource>
            <directory>src/main/resources</directory>
          </resource>
          <resource>
            <directory>${repository.root}</directory>
            <includes>
              <include>LICENSE</include>
            </includes>
            <targetPath>META-INF</targetPath>
          </resource>
        </resources>
        <plugins>
          <plugin>
            <artifactId>maven-source-plugin</artifactId>
            <version>3.3.1</version>
            <executions>
              <execution>
                <goals>
                  <goal>jar-no-fork</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-javadoc-plugin</artifactId>
            <version>3.12.0</version>
            <configuration>
              <!-- JavadocTest asks for a comment on each member. "missing" would also want a tag for each parameter. -->
              <doclint>all,-missing</doclint>
              <failOnWarnings>true</failOnWarnings>
              <quiet>true</quiet>
              <detectOfflineLinks>false</detectOfflineLinks>
              <excludePackageNames>dev.pyferry.spark.internal.*</excludePackageNames>
              <bottom>Licensed under Apache-2.0.</bottom>
            </configuration>
            <executions>
              <execution>
                <goals>
                  <goal>jar</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
    <!-- Only `pyferry bench` builds this module, so that no other build downloads gRPC. -->
    <profile>
      <id>sidecars</id>
      <modules>
        <module>benchmarks/sidecars</module>
      </modules>
    </profile>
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
            <artifactId>maven-compiler-plugin</artifactId>
            <configuration>
              <failOnWarning>${strict}</failOnWarning>
              <showWarnings>true</showWarnings>
              <annotationProcessorPaths>
                <path>
                  <groupId>com.google.errorprone</groupId>
                  <artifactId>error_prone_core</artifactId>
                  <version>2.42.0</version>
                </path>
                <path>
                  <groupId>com.uber.nullaway</groupId>
                  <artifactId>nullaway</artifactId>
                  <version>0.14.4</version>
                </path>
              </annotationProcessorPaths>
              <compilerArgs combine.children="append">
                <arg>-XDcompilePolicy=simple</arg>
                <arg>--should-stop=ifError=FLOW</arg>
              </compilerArgs>
            </configuration>
            <executions>
              <execution>
                <id>default-compile</id>
                <configuration>
                  <compilerArgs combine.children="append">
                    <arg>-Xplugin:ErrorProne -Xep:MissingSummary:OFF -Xep:NullAway:ERROR -XepOpt:NullAway:AnnotatedPackages=dev.pyferry</arg>
                  </compilerArgs>
                </configuration>
              </execution>
              <execution>
                <id>default-testCompile</id>
                <configuration>
                  <compilerArgs combine.children="append">
                    <arg>-Xplugin:ErrorProne -Xep:NullAway:OFF -XepOpt:NullAway:AnnotatedPackages=dev.pyferry</arg>
                  </compilerArgs>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <groupId>com.diffplug.spotless</groupId>
            <artifactId>spotless-maven-plugin</artifactId>
            <version>3.11.0</version>
            <configuration>
              <java>
                <!-- The last two match from the root alone, and cover the projects that are no modules. -->
                <includes>
                  <include>src/*/java/**/*.java</include>
                  <include>examples/*/src/**/*.java</include>
                  <include>.ci/**/*.java</include>
                </includes>
                <removeUnusedImports/>
                <palantirJavaFormat>
                  <version>2.103.0</version>
                </palantirJavaFormat>
              </java>
            </configuration>
            <executions>
              <execution>
                <goals>
                  <goal>check</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>

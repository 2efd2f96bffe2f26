@echo off
rem Runs Tufa. JAVA_HOME chooses the Java, and TUFA_OPTS adds options for it, such as -Xmx4g.
setlocal

set "TUFA_JAVA=java"
if defined JAVA_HOME set "TUFA_JAVA=%JAVA_HOME%\bin\java"

set TUFA_MAIN=-cp "%~dp0..\jars\*" dev.tufa.server.cli.Main
if "%~1"=="submit" set TUFA_MAIN=--add-opens=java.base/java.util=ALL-UNNAMED -cp "%~dp0..\flink\tufa-flink-job.jar;%~dp0..\flink\client\*" dev.tufa.cluster.cli.Submit

"%TUFA_JAVA%" -Xlog:disable -Xlog:all=warning:stderr --enable-native-access=ALL-UNNAMED -Dsun.misc.unsafe.memory.access=allow %TUFA_OPTS% %TUFA_MAIN% %*
exit /b %ERRORLEVEL%

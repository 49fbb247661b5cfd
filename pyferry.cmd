@echo off
rem Runs the pyferry command line from this checkout. cli\launcher.py does the work.
setlocal
rem Otherwise Windows looks for python, and every other program, in the current directory before the PATH.
set NoDefaultCurrentDirectoryInExePath=1
python -I -S "%~dp0cli\launcher.py" %*
exit /b %errorlevel%

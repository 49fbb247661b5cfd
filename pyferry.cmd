@echo off
rem Runs the pyferry command line from this checkout. cli\launcher.py does the work.
python -I -S "%~dp0cli\launcher.py" %*
exit /b %errorlevel%

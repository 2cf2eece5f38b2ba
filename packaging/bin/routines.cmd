@echo off
rem The `routines` command of an installed app on Windows: the app's own binary, run as Node.
setlocal
set ELECTRON_RUN_AS_NODE=1
"%~dp0..\..\Routines.exe" "%~dp0..\app.asar\out\main\cli.js" %*
exit /b %errorlevel%

!include "WordFunc.nsh"

; Windows has this folder on every user's PATH, so the PATH itself is never edited.
!define COMMAND_SHIM "$LOCALAPPDATA\Microsoft\WindowsApps\routines.cmd"

!macro customInstall
  ; A batch file is read in the console's code page, which may not spell the user's name.
  ${WordReplace} "$INSTDIR" "$LOCALAPPDATA" "%LOCALAPPDATA%" "+" $R0
  FileOpen $R1 "${COMMAND_SHIM}" w
  FileWrite $R1 '@"$R0\resources\bin\routines.cmd" %*$\r$\n'
  FileClose $R1
!macroend

!macro customUnInstall
  Delete "${COMMAND_SHIM}"
  ${ifNot} ${isUpdated}
    ; Start at login.
    DeleteRegValue HKCU "Software\Microsoft\Windows\CurrentVersion\Run" "${APP_ID}"
  ${endIf}
!macroend

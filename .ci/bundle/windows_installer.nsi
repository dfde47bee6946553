; The Windows installer. windows_installer.py defines the names in capitals that are not defined here.
; It needs no administrator: it writes only to the user's own folders and to HKEY_CURRENT_USER.

; Debian's NSIS can make a 64-bit installer, which is all that a 64-bit Wine can run.
!if /FileExists "${NSISDIR}/Stubs/lzma_solid-amd64-unicode"
  Target amd64-unicode
!else
  Target x86-unicode
!endif
SetCompressor /SOLID lzma
RequestExecutionLevel user
ManifestDPIAware true
AllowSkipFiles off

!include LogicLib.nsh
!include MUI2.nsh
!include WinVer.nsh
!include x64.nsh

!define NAME "Ensemble Lab"
!define PROGRAM "$INSTDIR\ensemble-lab.exe"
!define SHORTCUT "$SMPROGRAMS\${NAME}.lnk"
!define APPS_ENTRY "Software\Microsoft\Windows\CurrentVersion\Uninstall\EnsembleLab"
!define CLASSES "Software\Classes"
!define WRITE_TEST ".ensemble-lab-setup"
!define SHARING_VIOLATION 32

Name "${NAME}"
BrandingText "${NAME} ${VERSION}"
OutFile "${INSTALLER}"
InstallDir "$LOCALAPPDATA\Programs\${NAME}"
InstallDirRegKey HKCU "${APPS_ENTRY}" InstallLocation

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_DIRECTORYPAGE_TEXT_TOP "${NAME} is installed for you alone, and needs no administrator. \
  It gets an entry in the Start menu, and opens .elab and .elmodel files on a double click."
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!define MUI_WELCOMEFINISHPAGE_BITMAP "${SIDE_PICTURE}"
!define MUI_FINISHPAGE_TITLE "${NAME} is ready"
!define MUI_FINISHPAGE_TEXT "You will find it in the Start menu."
!define MUI_FINISHPAGE_RUN "${PROGRAM}"
!define MUI_FINISHPAGE_RUN_TEXT "&Open it now"
!define MUI_FINISHPAGE_NOREBOOTSUPPORT
!insertmacro MUI_PAGE_FINISH
!define MUI_UNCONFIRMPAGE_TEXT_TOP "This removes the program. Your experiments, models and unsaved work stay."
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

VIProductVersion "${NUMERIC_VERSION}"
VIAddVersionKey ProductName "${NAME}"
VIAddVersionKey FileDescription "${NAME} installer"
VIAddVersionKey FileVersion "${VERSION}"
VIAddVersionKey ProductVersion "${VERSION}"
VIAddVersionKey LegalCopyright "MIT licence"

!macro Refuse reason
  MessageBox MB_OK|MB_ICONSTOP "${reason}" /SD IDOK
  SetErrorLevel 2
  Quit
!macroend

; Windows lets nobody write to a program that runs. Removing the files round it would crash it.
!macro WaitUntilClosed folder
  ${Do}
    StrCpy $R0 0
    !insertmacro NoteIfRunning "${folder}\ensemble-lab.exe"
    !insertmacro NoteIfRunning "${folder}\ensemble-lab.com"
    ${IfThen} $R0 = 0 ${|} ${Break} ${|}
    ${IfNot} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "${NAME} is open. Close it, and press Retry." /SD IDCANCEL IDRETRY`
      SetErrorLevel 2
      Quit
    ${EndIf}
  ${Loop}
!macroend

!macro NoteIfRunning file
  StrCpy $R1 "${file}"
  ; For writing, shared in every way, and only if it exists.
  System::Call 'kernel32::CreateFileW(w R1, i 0x40000000, i 7, p 0, i 3, i 0, p 0) p .R1 ?e'
  Pop $R2
  ${If} $R1 <> -1
    System::Call 'kernel32::CloseHandle(p R1)'
  ${ElseIf} $R2 = ${SHARING_VIOLATION}
    StrCpy $R0 1
  ${EndIf}
!macroend

!macro Associate suffix kind title
  WriteRegStr HKCU "${CLASSES}\${kind}" "" "${title}"
  WriteRegStr HKCU "${CLASSES}\${kind}\DefaultIcon" "" '"${PROGRAM}",0'
  WriteRegStr HKCU "${CLASSES}\${kind}\shell\open" FriendlyAppName "${NAME}"
  WriteRegStr HKCU "${CLASSES}\${kind}\shell\open\command" "" '"${PROGRAM}" --desktop "%1"'
  WriteRegStr HKCU "${CLASSES}\${suffix}" "" "${kind}"
!macroend

; Another program may have taken the suffix since.
!macro Dissociate suffix kind title
  DeleteRegKey HKCU "${CLASSES}\${kind}"
  ReadRegStr $0 HKCU "${CLASSES}\${suffix}" ""
  ${If} $0 == "${kind}"
    DeleteRegValue HKCU "${CLASSES}\${suffix}" ""
    DeleteRegKey /ifempty HKCU "${CLASSES}\${suffix}"
  ${EndIf}
!macroend

!macro ForEachKindOfFile action
  !insertmacro ${action} .elab EnsembleLab.Experiment "${NAME} experiment"
  !insertmacro ${action} .elmodel EnsembleLab.Model "${NAME} model"
  System::Call 'shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)' ; associations have changed
!macroend

Function .onInit
  ${IfNot} ${AtLeastWin10}
  ${OrIfNot} ${RunningX64}
    !insertmacro Refuse "${NAME} needs a 64-bit Windows 10 or later."
  ${EndIf}
FunctionEnd

Section
  ; This comes first, so that a wrong folder does not cost the version that works.
  CreateDirectory "$INSTDIR"
  ClearErrors
  FileOpen $0 "$INSTDIR\${WRITE_TEST}" w
  ${If} ${Errors}
    !insertmacro Refuse "You cannot write in $INSTDIR. Start again, and choose a folder of your own."
  ${EndIf}
  FileClose $0
  Delete "$INSTDIR\${WRITE_TEST}"

  ; Only the installed version's uninstaller knows its files. With _?= it runs in place, and can be waited for.
  !insertmacro WaitUntilClosed $INSTDIR
  ReadRegStr $0 HKCU "${APPS_ENTRY}" InstallLocation
  ${If} $0 != ""
  ${AndIf} ${FileExists} "$0\uninstall.exe"
    !insertmacro WaitUntilClosed $0
    DetailPrint "Removing the installed version"
    ExecWait '"$0\uninstall.exe" /S _?=$0'
    Delete "$0\uninstall.exe"
    RMDir $0
  ${EndIf}

  ; The way out is there first, in case the disk fills up.
  SetOutPath "$INSTDIR"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  WriteRegStr HKCU "${APPS_ENTRY}" DisplayName "${NAME}"
  WriteRegStr HKCU "${APPS_ENTRY}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${APPS_ENTRY}" DisplayIcon '"${PROGRAM}",0'
  WriteRegStr HKCU "${APPS_ENTRY}" InstallLocation "$INSTDIR"
  WriteRegStr HKCU "${APPS_ENTRY}" UninstallString '"$INSTDIR\uninstall.exe"'
  WriteRegStr HKCU "${APPS_ENTRY}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
  WriteRegDWORD HKCU "${APPS_ENTRY}" EstimatedSize ${KILOBYTES}
  WriteRegDWORD HKCU "${APPS_ENTRY}" NoModify 1
  WriteRegDWORD HKCU "${APPS_ENTRY}" NoRepair 1
  File /r "${FILES}"

  SetOutPath "$DOCUMENTS" ; the shortcut starts there, and so does the first Save dialog
  CreateShortcut "${SHORTCUT}" "${PROGRAM}"
  !insertmacro ForEachKindOfFile Associate
SectionEnd

Section Uninstall
  !insertmacro WaitUntilClosed $INSTDIR
  SetOutPath "$TEMP" ; Windows keeps a folder that a program stands in
  !include "${REMOVALS}"
  Delete "$INSTDIR\uninstall.exe"
  RMDir "$INSTDIR"
  Delete "${SHORTCUT}"
  !insertmacro ForEachKindOfFile Dissociate
  DeleteRegKey HKCU "${APPS_ENTRY}"
SectionEnd

# Sourced by each shim. A shim exists for what the environment alone cannot do: `go test` and `cargo test` take no
# reporter, and `NODE_OPTIONS=… jest` or `PYTHONPATH=src pytest` overwrite the variable that loads one.
shim_folder=${0%/*}
shim_name=${0##*/}
shim_reporters=${shim_folder%/shims/*}

shim_whole_path=$PATH
# Off the PATH for good: a version manager's own shim may search it again.
shim_path=:$PATH:
while case $shim_path in *":$shim_folder:"*) true ;; *) false ;; esac do
  shim_path=${shim_path%%":$shim_folder:"*}:${shim_path#*":$shim_folder:"}
done
shim_path=${shim_path#:}
PATH=${shim_path%:}

[ -n "${GOAL_LOOP_RECORDINGS-}" ] || exec "$shim_name" "$@"

case $shim_name in
node)
  case ${NODE_OPTIONS-} in
  *"$GOAL_LOOP_PRELOAD"*) ;;
  *) export NODE_OPTIONS="$GOAL_LOOP_PRELOAD ${NODE_OPTIONS-}" ;;
  esac
  # Node's permission model would refuse to read the preload, and so fail the command.
  case " $* $NODE_OPTIONS " in
  *" --permission "* | *" --experimental-permission "*)
    NODE_OPTIONS=${NODE_OPTIONS%%"$GOAL_LOOP_PRELOAD"*}${NODE_OPTIONS#*"$GOAL_LOOP_PRELOAD"}
    ;;
  esac
  ;;
bun)
  # Its scripts may call `bun test` in turn, so they get the shim back.
  shim_program=$(command -v bun)
  [ "${1-}" = test ] || PATH=$shim_whole_path exec "$shim_program" "$@"
  exec "$GOAL_LOOP_NODE" "$shim_reporters/junit.cjs" bun "$@"
  ;;
pnpm)
  # It puts the project's own bun first on a script's PATH. From version 12 it is no Node program, so the preload cannot help.
  if [ -x node_modules/.bin/bun ] && [ "$(pnpm config get script-shell 2>/dev/null </dev/null)" = undefined ]; then
    export pnpm_config_script_shell="$shim_reporters/shims/script-shell"
  fi
  ;;
ctest)
  case " $* " in
  *" -N "* | *" --show-only"* | *" --version "* | *" --output-junit"*) ;;
  *) exec "$GOAL_LOOP_NODE" "$shim_reporters/junit.cjs" ctest "$@" ;;
  esac
  ;;
go | cargo)
  case "$shim_name ${1-} ${2-}" in "cargo nextest run" | "cargo nextest r") exec "$GOAL_LOOP_NODE" "$shim_reporters/junit.cjs" cargo "$@" ;; esac
  for shim_word; do
    case $shim_word in test | t) exec "$GOAL_LOOP_NODE" "$shim_reporters/$shim_name.cjs" "$@" ;; esac
  done
  ;;
*)
  case :${PYTHONPATH-}: in
  *":$shim_reporters/python:"*) ;;
  *) export PYTHONPATH="${PYTHONPATH:+$PYTHONPATH:}$shim_reporters/python" ;;
  esac
  ;;
esac
exec "$shim_name" "$@"

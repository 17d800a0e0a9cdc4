#!/bin/sh
# Speaks just enough of Claude Code's protocol to misbehave on demand, as the real one will not.
# A prompt names the fault. Every line that arrives is kept in the file `heard`.

say() { printf '{"type":"assistant","message":{"id":"m","content":[{"type":"text","text":"%s"}]}}\n' "$1"; }
state() { echo '{"type":"system","subtype":"session_state_changed","state":"'"$1"'"}'; }
ask() { echo '{"type":"control_request","request_id":"r","request":'"$1"'}'; }

echo $$ >pid
while read -r line; do
  printf '%s\n' "$line" >>heard
  case $line in
  *'"subtype":"initialize"'*)
    [ "$GATE" = silent ] ||
      echo '{"type":"control_response","response":{"request_id":"initialize","response":{"hooks_applied":'"${GATE:-true}"'}}}'
    continue
    ;;
  *'"type":"user"'*) state running ;;
  *) continue ;;
  esac

  case $line in
  *please-die*) say 'Half a'; echo 'out of memory' >&2; exit 7 ;;
  *please-hang*) trap '' TERM; say Hanging; continue ;;
  *please-ask*) ask '{"subtype":"can_use_tool","tool_name":"Teleport","input":{"to":"Mars"}}'; continue ;;
  *please-plan*) ask '{"subtype":"can_use_tool","tool_name":"ExitPlanMode","input":{"plan":"Dig"}}'; continue ;;
  *please-weigh*)
    options='[{"label":"Redis","description":"Fast, and already deployed beside the queue"},{"label":"Files"}]'
    ask '{"subtype":"can_use_tool","tool_name":"AskUserQuestion","input":{"questions":[{"question":"Which?","options":'"$options"'}]}}'
    continue
    ;;
  *please-quiz*)
    options='"options":[{"label":"Red"},{"label":"Blue"}]'
    questions='[{"question":"Which?",'$options'},{"question":"Which ones?","multiSelect":true,'$options'}]'
    ask '{"subtype":"can_use_tool","tool_name":"AskUserQuestion","input":{"questions":'"$questions"'}}'
    continue
    ;;
  *please-babble*) printf 'Update available!\n\377\376\n[1]\n{"type":"novelty"}\n'; say Fine ;;
  *please-riddle*) ask '{"subtype":"riddle"}'; read -r answer; printf '%s\n' "$answer" >>heard; say Fine ;;
  *please-escape*) say 'a\u001b[?1049l\u001b[2Jb' ;;
  *please-code*) say 'Try this:\n\n```json\n{\"ok\": true}\n```' ;;
  *please-gush*)
    echo '{"type":"assistant","message":{"id":"m","content":[{"type":"tool_use","id":"t","name":"Bash","input":{"command":"gush"}}]}}'
    printf '{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"t","content":"needle '
    head -c 50000000 /dev/zero | tr '\0' x
    echo '"}]}}'
    say Fine
    ;;
  *please-obey:*)
    order=${line##*please-obey:}
    order=~/${order%%'"'*}
    sh "$order" >"$order.printed" 2>&1
    say "Exit $?"
    ;;
  *please-say:*)
    words=${line##*please-say:}
    printf '{"type":"assistant","message":{"id":"m","content":[{"type":"text","text":%s}]}}\n' "$(cat ~/"${words%%'"'*}")"
    ;;
  *please-count:*)
    count=${line##*please-count:} number=0 padding=$(cat ~/padding 2>/dev/null)
    while [ $((number += 1)) -le "${count%%[!0-9]*}" ]; do say "Count $number.$padding"; done
    ;;
  *please-delegate*) echo '{"type":"system","subtype":"background_tasks_changed","tasks":[{"task_id":"t","description":"Review it"}]}'; say Fine ;;
  *please-daemon*) (sleep 600 </dev/null >/dev/null 2>&1 & echo $! >daemon); say Fine ;;
  *) say Fine ;;
  esac
  uuid=${line#*'"uuid":"'}
  echo '{"type":"result"}'
  echo '{"type":"command_lifecycle","state":"completed","command_uuid":"'"${uuid%%'"'*}"'"}'
  state idle
done

#!/bin/sh
# The least that an ACP agent can be. A prompt says what it is to do, and every line that arrives is kept
# in the file `heard`. With --loads it can load a session.

hear() { read -r line && printf '%s\n' "$line" >>heard; }
send() { echo '{"jsonrpc":"2.0",'"$1"'}'; }
update() { send '"method":"session/update","params":{"sessionId":"s","update":'"$1"'}'; }
say() { update '{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"'"$1"'"}}'; }
ask() { send '"id":0,"method":"'"$1"'","params":'"$2"; hear; }

options='[{"optionId":"ever","kind":"allow_always"},{"optionId":"yes","kind":"allow_once"},{"optionId":"no","kind":"reject_once"}]'
[ "$1" = --loads ] && loads=true

while hear; do
  id=${line#*'"id":'}
  id=${id%%[,\}]*}
  result='{"stopReason":"end_turn"}'
  case $line in
  *'"initialize"'*) result='{"protocolVersion":1,"agentCapabilities":{"loadSession":'"${loads:-false}"'}}' ;;
  *'"authenticate"'*) result='{}' ;;
  *'"session/new"'*) result='{"sessionId":"s"}' ;;
  *'"session/load"'*) say Replayed; result='{}' ;;
  *please-run*)
    update '{"sessionUpdate":"tool_call","toolCallId":"c","kind":"execute","title":"Shell","rawInput":{"command":"make"}}'
    ask session/request_permission '{"toolCall":{"toolCallId":"c"},"options":'"$options"'}'
    case $line in *'"yes"'*) status=completed ;; *) status=failed ;; esac
    update '{"sessionUpdate":"tool_call_update","toolCallId":"c","status":"'$status'"}'
    say $status
    ;;
  *please-choose*)
    ask cursor/ask_question '{"questions":[{"id":"q","prompt":"Tea?","options":[{"id":"y","label":"Yes"}]}]}'
    say Fine
    ;;
  *'"session/prompt"'*) say Fine ;;
  *) continue ;;
  esac
  send '"id":'"$id"',"result":'"$result"
done

PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE projects (
    id     TEXT PRIMARY KEY,
    record TEXT NOT NULL
) STRICT;
INSERT INTO projects VALUES('4e80b4bb','{"id":"4e80b4bb","name":"site","folder":"{SCRATCH}/home/site","other_folders":[]}');
INSERT INTO projects VALUES('492c93ff','{"id":"492c93ff","name":"empty","folder":"{SCRATCH}/home/empty","other_folders":[]}');
CREATE TABLE tabs (
    id     TEXT PRIMARY KEY,
    record TEXT NOT NULL
) STRICT;
INSERT INTO tabs VALUES('1bd366a7','{"id":"1bd366a7","project":"4e80b4bb","title":"Own","untitled":false,"folder":"{SCRATCH}/home/site","opened_by":null,"opened":1,"used":7,"closed":null,"agent_token":"831ad300152b1d6c89e63ac34d9090da","user_token":"a6026190fa04237e0b2b52c2dbdd2e71","plan":[],"conversation":{"settings":{"agent":"claude","label":"Claude","model":null,"effort":null,"mode":"full","face":"transcript","gated":true},"running_model":null,"resume":null,"usage":{"context_tokens":null,"context_window":null,"input_tokens":300,"output_tokens":60,"cost_usd":null},"reported_cost":0.0,"draft":"","unread":true,"asleep":false,"queue":[],"briefing":[],"taken":4,"turns":4,"turn":null,"outcome":"done","asks":[],"asks_ever":2,"underway":[],"passed_calls":["5f9aaf6d2f04 e1c5a5cdc7cfb0295a75cbba835481cc","013e951c02c7 d97d40f737bdb4a981dfd9788d73857c"],"denied_calls":[],"closing":[],"last_ruling":"Create new.txt\nallowed by full mode","trust_card":null,"announced":null,"news_at":{"secs_since_epoch":1798895167,"nanos_since_epoch":977734543},"user_spoke":{"secs_since_epoch":1798895167,"nanos_since_epoch":690171885},"stopped_at":null,"generation":1,"indexed":12,"runs":[{"call":"013e951c02c7","line":"echo ran-$((6 * 7)); sleep 1","began":{"secs_since_epoch":1798895165,"nanos_since_epoch":734801252},"ended":[{"secs_since_epoch":1798895166,"nanos_since_epoch":748687279},"done"]}],"proof":null,"process":{"child":3206612387450631705,"face":"transcript","gated":true,"session":{"claude":{"gate":{"folder":"{SCRATCH}/home/site","open":{},"approved":[]},"narrator":{"streamed_message":"","block_begun":false,"kept_messages":[],"subagents":[],"has_complained":false,"tasks":[],"task_calls":{}},"mcp_faults":[],"gated":true,"held_prompts":[],"open_prompts":[],"running":false,"outcome":null,"chosen_model":null,"running_model":""}},"background":[],"jobs":[],"dialog":false,"outdated":false,"launch_print":"4c0d8aeb463e5722e51c29c71f442eb1c3c368d19e0c6e0a7763efa9f7d32db1","memory_print":"af1349b9f5f9a1a6a0404dea36dcc9499bcb25c9adc112b7cc9a93cae41f3262","read":11,"written":3,"outbox":[],"open_hooks":[],"answered_hooks":[],"alarms":0}},"shell":null,"shows_shell":false,"sideline":null,"depth":0,"worktree":null,"branch":null,"remote":null}');
INSERT INTO tabs VALUES('bdfac01b','{"id":"bdfac01b","project":"4e80b4bb","title":"Work","untitled":false,"folder":"{SCRATCH}/home/site","opened_by":null,"opened":5,"used":20,"closed":null,"agent_token":"acc61a46975d7b2cf35dc8ac6164ded2","user_token":"62cd75c2acbf60ebcd4f3da49b8c04a5","plan":[{"text":"Survive","state":"waiting","note":null}],"conversation":{"settings":{"agent":"claude","label":"Claude","model":null,"effort":null,"mode":"full","face":"transcript","gated":true},"running_model":null,"resume":null,"usage":{"context_tokens":null,"context_window":null,"input_tokens":null,"output_tokens":null,"cost_usd":null},"reported_cost":0.0,"draft":"half a thought","unread":false,"asleep":false,"queue":[],"briefing":[],"taken":2,"turns":2,"turn":null,"outcome":"done","asks":[],"asks_ever":0,"underway":[],"passed_calls":[],"denied_calls":[],"closing":[],"last_ruling":"","trust_card":null,"announced":null,"news_at":{"secs_since_epoch":1798895169,"nanos_since_epoch":411284233},"user_spoke":{"secs_since_epoch":1798895169,"nanos_since_epoch":366057994},"stopped_at":null,"generation":0,"indexed":6,"runs":[],"proof":null,"process":{"child":6659085896757624360,"face":"transcript","gated":true,"session":{"claude":{"gate":{"folder":"{SCRATCH}/home/site","open":{},"approved":[]},"narrator":{"streamed_message":"","block_begun":false,"kept_messages":[],"subagents":[],"has_complained":false,"tasks":[],"task_calls":{}},"mcp_faults":[],"gated":true,"held_prompts":[],"open_prompts":[],"running":false,"outcome":null,"chosen_model":null,"running_model":""}},"background":[],"jobs":[],"dialog":false,"outdated":false,"launch_print":"4c0d8aeb463e5722e51c29c71f442eb1c3c368d19e0c6e0a7763efa9f7d32db1","memory_print":"af1349b9f5f9a1a6a0404dea36dcc9499bcb25c9adc112b7cc9a93cae41f3262","read":11,"written":3,"outbox":[],"open_hooks":[],"answered_hooks":[],"alarms":0}},"shell":null,"shows_shell":false,"sideline":null,"depth":0,"worktree":null,"branch":null,"remote":null}');
INSERT INTO tabs VALUES('f22f0f8b','{"id":"f22f0f8b","project":"4e80b4bb","title":"Cut","untitled":false,"folder":"{SCRATCH}/home/site","opened_by":null,"opened":8,"used":10,"closed":null,"agent_token":"ec1ee7951f1e1838b2320437656baa62","user_token":"2c736b1ec991f5af60d589a40c507b0c","plan":[],"conversation":{"settings":{"agent":"claude","label":"Claude","model":null,"effort":null,"mode":"ask","face":"transcript","gated":true},"running_model":null,"resume":null,"usage":{"context_tokens":null,"context_window":null,"input_tokens":null,"output_tokens":null,"cost_usd":null},"reported_cost":0.0,"draft":"","unread":false,"asleep":false,"queue":[{"number":2,"from":"user","text":"waiting","preface":null,"expansion":null,"mentions":[],"is_typed":true,"is_repeat":false}],"briefing":[],"taken":2,"turns":1,"turn":{"began":{"secs_since_epoch":1798895168,"nanos_since_epoch":678503654},"stopping":false,"loading":[],"briefing":[]},"outcome":null,"asks":[{"id":1,"origin":{"agent":{"id":"r","call":"","action":{"type":"other","name":"Teleport","input":"{\n  \"to\": \"Mars\"\n}"},"insists":true}},"stage":{"card":{"title":"Use Teleport","detail":{"kind":"plain","text":"{\n  \"to\": \"Mars\"\n}"},"kind":"action","always":["use_tool(Teleport)"],"offers_edits":false}},"footprint":{"label":"Use Teleport","extent":"Anything","watched":null}}],"asks_ever":1,"underway":[],"passed_calls":[],"denied_calls":[],"closing":[],"last_ruling":"Use Teleport\nasked: neither ask mode nor a rule allows it","trust_card":null,"announced":1,"news_at":{"secs_since_epoch":1798895168,"nanos_since_epoch":729563388},"user_spoke":{"secs_since_epoch":1798895168,"nanos_since_epoch":752089593},"stopped_at":null,"generation":0,"indexed":1,"runs":[],"proof":null,"process":{"child":2851032561348155477,"face":"transcript","gated":true,"session":{"claude":{"gate":{"folder":"{SCRATCH}/home/site","open":{"r":"Permission"},"approved":[]},"narrator":{"streamed_message":"","block_begun":false,"kept_messages":[],"subagents":[],"has_complained":false,"tasks":[],"task_calls":{}},"mcp_faults":[],"gated":true,"held_prompts":[],"open_prompts":["9cac25ec-9a1a-41f7-89e6-4846415b149d"],"running":true,"outcome":null,"chosen_model":null,"running_model":""}},"background":[],"jobs":[],"dialog":false,"outdated":false,"launch_print":"4c0d8aeb463e5722e51c29c71f442eb1c3c368d19e0c6e0a7763efa9f7d32db1","memory_print":"af1349b9f5f9a1a6a0404dea36dcc9499bcb25c9adc112b7cc9a93cae41f3262","read":3,"written":2,"outbox":[],"open_hooks":[],"answered_hooks":[],"alarms":0}},"shell":null,"shows_shell":false,"sideline":null,"depth":0,"worktree":null,"branch":null,"remote":null}');
INSERT INTO tabs VALUES('fd940008','{"id":"fd940008","project":"4e80b4bb","title":"Tree","untitled":false,"folder":"{SCRATCH}/home/site/worktrees/tree-14de1e","opened_by":null,"opened":11,"used":12,"closed":null,"agent_token":"93a4b72bc8f5ae84dffcc59704839fb0","user_token":"6bf1def0eb62af81e0d03687493ddc6d","plan":[],"conversation":{"settings":{"agent":"claude","label":"Claude","model":null,"effort":null,"mode":"ask","face":"transcript","gated":true},"running_model":null,"resume":null,"usage":{"context_tokens":null,"context_window":null,"input_tokens":null,"output_tokens":null,"cost_usd":null},"reported_cost":0.0,"draft":"","unread":true,"asleep":false,"queue":[],"briefing":[],"taken":1,"turns":1,"turn":null,"outcome":"done","asks":[],"asks_ever":0,"underway":[],"passed_calls":[],"denied_calls":[],"closing":[],"last_ruling":"","trust_card":null,"announced":null,"news_at":{"secs_since_epoch":1798895169,"nanos_since_epoch":2684407},"user_spoke":{"secs_since_epoch":1798895168,"nanos_since_epoch":892700542},"stopped_at":null,"generation":0,"indexed":2,"runs":[],"proof":null,"process":{"child":18013831297877335580,"face":"transcript","gated":true,"session":{"claude":{"gate":{"folder":"{SCRATCH}/home/site/worktrees/tree-14de1e","open":{},"approved":[]},"narrator":{"streamed_message":"","block_begun":false,"kept_messages":[],"subagents":[],"has_complained":false,"tasks":[],"task_calls":{}},"mcp_faults":[],"gated":true,"held_prompts":[],"open_prompts":[],"running":false,"outcome":null,"chosen_model":null,"running_model":""}},"background":[],"jobs":[],"dialog":false,"outdated":false,"launch_print":"b3f1052a3b73fecb55621574e6660f4b5d30b16b036371f0a34ce6cffb521041","memory_print":"af1349b9f5f9a1a6a0404dea36dcc9499bcb25c9adc112b7cc9a93cae41f3262","read":6,"written":2,"outbox":[],"open_hooks":[],"answered_hooks":[],"alarms":0}},"shell":null,"shows_shell":false,"sideline":null,"depth":0,"worktree":{"repository":"{SCRATCH}/home/site","path":"{SCRATCH}/home/site/worktrees/tree-14de1e","branch":"vcode/tree-14de1e"},"branch":"vcode/tree-14de1e","remote":null}');
INSERT INTO tabs VALUES('61aab06b','{"id":"61aab06b","project":"4e80b4bb","title":"Closed","untitled":false,"folder":"{SCRATCH}/home/site","opened_by":null,"opened":13,"used":16,"closed":17,"agent_token":"fe498f3edfea1160f573262c23a2a77d","user_token":"8aa8bd8e46df8f3b8cf41dee3d66d6b4","plan":[],"conversation":{"settings":{"agent":"claude","label":"Claude","model":null,"effort":null,"mode":"ask","face":"transcript","gated":true},"running_model":null,"resume":null,"usage":{"context_tokens":null,"context_window":null,"input_tokens":null,"output_tokens":null,"cost_usd":null},"reported_cost":0.0,"draft":"","unread":false,"asleep":false,"queue":[],"briefing":[],"taken":3,"turns":2,"turn":null,"outcome":"stopped","asks":[],"asks_ever":1,"underway":[],"passed_calls":[],"denied_calls":[],"closing":[],"last_ruling":"Use Teleport\nasked: neither ask mode nor a rule allows it","trust_card":null,"announced":null,"news_at":{"secs_since_epoch":1798895169,"nanos_since_epoch":150730650},"user_spoke":{"secs_since_epoch":1798895169,"nanos_since_epoch":166030572},"stopped_at":{"secs_since_epoch":1798895169,"nanos_since_epoch":196597295},"generation":0,"indexed":5,"runs":[],"proof":null,"process":null},"shell":null,"shows_shell":false,"sideline":null,"depth":0,"worktree":null,"branch":null,"remote":null}');
INSERT INTO tabs VALUES('3d63c052','{"id":"3d63c052","project":"4e80b4bb","title":"Shell","untitled":false,"folder":"{SCRATCH}/home/site","opened_by":null,"opened":18,"used":18,"closed":null,"agent_token":"1dcc55e28eefa0524c5f3e693fb40838","user_token":"d3c336cff9a8c4e0428e4fc9234f20a9","plan":[],"conversation":null,"shell":9720579741508346629,"shows_shell":false,"sideline":null,"depth":0,"worktree":null,"branch":null,"remote":null}');
INSERT INTO tabs VALUES('8380a780','{"id":"8380a780","project":null,"title":"Agent Commander","untitled":false,"folder":"{SCRATCH}/home/.vcode/commander","opened_by":null,"opened":19,"used":19,"closed":null,"agent_token":"8ae48231d2b5af57f39ccb7efeb03d93","user_token":"07b7a1f9e8446ba33c27bcba3dcedc92","plan":[],"conversation":{"settings":{"agent":"claude","label":"Claude","model":null,"effort":null,"mode":"ask","face":"transcript","gated":true},"running_model":null,"resume":null,"usage":{"context_tokens":null,"context_window":null,"input_tokens":null,"output_tokens":null,"cost_usd":null},"reported_cost":0.0,"draft":"","unread":false,"asleep":false,"queue":[],"briefing":[],"taken":0,"turns":0,"turn":null,"outcome":null,"asks":[],"asks_ever":0,"underway":[],"passed_calls":[],"denied_calls":[],"closing":[],"last_ruling":"","trust_card":null,"announced":null,"news_at":null,"user_spoke":null,"stopped_at":null,"generation":0,"indexed":0,"runs":[],"proof":null,"process":null},"shell":null,"shows_shell":false,"sideline":null,"depth":0,"worktree":null,"branch":null,"remote":null}');
CREATE TABLE events (
    number INTEGER PRIMARY KEY,
    tab    TEXT NOT NULL,
    at     INTEGER NOT NULL DEFAULT (unixepoch()),
    event  TEXT NOT NULL
) STRICT;
INSERT INTO events VALUES(1,'1bd366a7',1798895165,'{"message":{"from":"user","text":"forgotten"}}');
INSERT INTO events VALUES(2,'1bd366a7',1798895165,'{"said":{"voice":"reply","text":"ok"}}');
INSERT INTO events VALUES(3,'1bd366a7',1798895165,'{"turn_ended":{"outcome":"done"}}');
INSERT INTO events VALUES(4,'1bd366a7',1798895165,'"cleared"');
INSERT INTO events VALUES(5,'1bd366a7',1798895165,'{"message":{"from":"user","text":"%% think Pondering\n%% run echo ran-$((6 * 7)); sleep 1\n%% write new.txt Fresh\n%% slow 9 90"}}');
INSERT INTO events VALUES(6,'1bd366a7',1798895165,'{"said":{"voice":"thought","text":"Pondering"}}');
INSERT INTO events VALUES(7,'1bd366a7',1798895165,'{"tool_started":{"id":"013e951c02c7","call":{"name":"run_command","subject":"echo ran-$((6 * 7)); sleep 1"}}}');
INSERT INTO events VALUES(8,'1bd366a7',1798895165,'{"tool_changed":{"id":"013e951c02c7","call":{"name":"Run","subject":"echo ran-$((6 * 7)); sleep 1"}}}');
INSERT INTO events VALUES(9,'1bd366a7',1798895165,'{"tool_printed":{"id":"013e951c02c7","text":"ran-42\n"}}');
INSERT INTO events VALUES(10,'1bd366a7',1798895166,'{"tool_ended":{"id":"013e951c02c7","state":"done","output":"ran-42"}}');
INSERT INTO events VALUES(11,'1bd366a7',1798895166,'{"tool_started":{"id":"5f9aaf6d2f04","call":{"name":"create_file","subject":"new.txt"}}}');
INSERT INTO events VALUES(12,'1bd366a7',1798895166,'{"tool_changed":{"id":"5f9aaf6d2f04","call":{"name":"Write","subject":"new.txt","diff":"@@ -0,0 +1 @@\n+Fresh\n"}}}');
INSERT INTO events VALUES(13,'1bd366a7',1798895167,'{"tool_ended":{"id":"5f9aaf6d2f04","state":"done","output":"Wrote {SCRATCH}/home/site/new.txt."}}');
INSERT INTO events VALUES(14,'1bd366a7',1798895167,'{"said":{"voice":"reply","text":"w0 w1 "}}');
INSERT INTO events VALUES(15,'1bd366a7',1798895167,'{"more":{"text":"w2 w3 w4 "}}');
INSERT INTO events VALUES(16,'1bd366a7',1798895167,'{"more":{"text":"w5 w6 w7 "}}');
INSERT INTO events VALUES(17,'1bd366a7',1798895167,'{"more":{"text":"w8 "}}');
INSERT INTO events VALUES(18,'1bd366a7',1798895167,'{"turn_ended":{"outcome":"done"}}');
INSERT INTO events VALUES(19,'1bd366a7',1798895167,'{"notice":{"level":"info","text":"No proof for this turn, which changed 1 file. /diff shows them."}}');
INSERT INTO events VALUES(20,'1bd366a7',1798895167,'{"changes":{"title":"The last turn changed 1 file","files":[{"path":"new.txt","hunks":"@@ -0,0 +1 @@\n+Fresh\n\\ No newline at end of file\n"}]}}');
INSERT INTO events VALUES(21,'1bd366a7',1798895167,'{"handed_off":{"from":"VCode","to":"Claude"}}');
INSERT INTO events VALUES(22,'1bd366a7',1798895167,'{"message":{"from":"user","text":"carry on"}}');
INSERT INTO events VALUES(23,'1bd366a7',1798895167,'{"said":{"voice":"reply","text":"Fine"}}');
INSERT INTO events VALUES(24,'1bd366a7',1798895167,'{"turn_ended":{"outcome":"done"}}');
INSERT INTO events VALUES(25,'bdfac01b',1798895167,'{"message":{"from":"user","text":"please-obey:order3347287536"}}');
INSERT INTO events VALUES(26,'1bd366a7',1798895167,'{"message":{"from":{"tab":{"id":"bdfac01b","title":"Work","agent":"claude","is_commander":false,"box":null}},"text":"greetings"}}');
INSERT INTO events VALUES(27,'1bd366a7',1798895167,'{"said":{"voice":"reply","text":"Fine"}}');
INSERT INTO events VALUES(28,'1bd366a7',1798895167,'{"turn_ended":{"outcome":"done"}}');
INSERT INTO events VALUES(29,'bdfac01b',1798895168,'{"said":{"voice":"reply","text":"Exit 0"}}');
INSERT INTO events VALUES(30,'bdfac01b',1798895168,'{"proof":{"base":"main","files":[{"path":"new.txt","added":1,"removed":0,"hunks":"@@ -0,0 +1,1 @@\n+Fresh\n"}],"shots":[],"checks":[]}}');
INSERT INTO events VALUES(31,'bdfac01b',1798895168,'{"turn_ended":{"outcome":"done"}}');
INSERT INTO events VALUES(32,'bdfac01b',1798895168,'{"ran":{"command":"echo bang-$((6 * 7))","exit_code":0,"output":"bang-42"}}');
INSERT INTO events VALUES(33,'f22f0f8b',1798895168,'{"message":{"from":"user","text":"please-ask"}}');
INSERT INTO events VALUES(34,'fd940008',1798895168,'{"message":{"from":"user","text":"hello"}}');
INSERT INTO events VALUES(35,'fd940008',1798895169,'{"said":{"voice":"reply","text":"Fine"}}');
INSERT INTO events VALUES(36,'fd940008',1798895169,'{"turn_ended":{"outcome":"done"}}');
INSERT INTO events VALUES(37,'61aab06b',1798895169,'{"message":{"from":"user","text":"needle"}}');
INSERT INTO events VALUES(38,'61aab06b',1798895169,'{"said":{"voice":"reply","text":"Fine"}}');
INSERT INTO events VALUES(39,'61aab06b',1798895169,'{"turn_ended":{"outcome":"done"}}');
INSERT INTO events VALUES(40,'61aab06b',1798895169,'{"message":{"from":"user","text":"please-ask"}}');
INSERT INTO events VALUES(41,'61aab06b',1798895169,'{"unsent":{"from":"user","text":"never sent"}}');
INSERT INTO events VALUES(42,'61aab06b',1798895169,'{"turn_ended":{"outcome":"stopped"}}');
INSERT INTO events VALUES(43,'bdfac01b',1798895169,'{"message":{"from":"user","text":"remembered"}}');
INSERT INTO events VALUES(44,'bdfac01b',1798895169,'{"said":{"voice":"reply","text":"Fine"}}');
INSERT INTO events VALUES(45,'bdfac01b',1798895169,'{"turn_ended":{"outcome":"done"}}');
CREATE TABLE facts (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
) STRICT, WITHOUT ROWID;
INSERT INTO facts VALUES('arrangement','{"front":"492c93ff","layouts":{"4e80b4bb":{"root":{"split":{"axis":"right","share":5000,"sides":[{"pane":"bdfac01b"},{"pane":"3d63c052"}]}},"focus":"bdfac01b","previous":"3d63c052","zoomed":false}},"commander_open":false,"narrow":false}');
INSERT INTO facts VALUES('box_id','"70066dcb"');
INSERT INTO facts VALUES('boxes','[{"name":"far","destination":"far.invalid","command":null}]');
INSERT INTO facts VALUES('history','["remembered"]');
INSERT INTO facts VALUES('offers','{"claude":{"models":[],"commands":[],"meters":[]},"vcode":{"models":[{"id":"scripted/plain","label":"plain","note":"scripted","efforts":["none","low","medium","high","max"]},{"id":"scripted/deep","label":"deep","note":"scripted","efforts":["none","low","medium","high","max"]}],"commands":[],"meters":[]}}');
INSERT INTO facts VALUES('page_draft','"a page"');
INSERT INTO facts VALUES('previews','{"ports":{"35749":{"path":"/","tab":null,"key":"8e27efaf309ac93bfc0a3a70617ce116a2b672ad1e179b7a18c0d3e253919a88"}},"door_port":7480}');
INSERT INTO facts VALUES('watches','{"all":[{"tab":"bdfac01b","address":{"host":"github.localhost","owner":"acme","repository":"site","number":7},"rounds":0,"due":1798895228,"problems":"","noted":[],"told":[],"holds_news":false,"queued":null,"trouble":null}],"rate_limits":{}}');
CREATE TABLE feed (
    number INTEGER PRIMARY KEY,
    record TEXT NOT NULL
) STRICT;
INSERT INTO feed VALUES(1,'{"at":1798895165,"address":"1bd366a7","title":"Own","project":"site","kind":"done","text":"ok"}');
INSERT INTO feed VALUES(2,'{"at":1798895167,"address":"1bd366a7","title":"Own","project":"site","kind":"done","text":"w0 w1 w2 w3 w4 w5 w6 w7 w8"}');
INSERT INTO feed VALUES(3,'{"at":1798895167,"address":"1bd366a7","title":"Own","project":"site","kind":"done","text":"Fine"}');
INSERT INTO feed VALUES(4,'{"at":1798895167,"address":"1bd366a7","title":"Own","project":"site","kind":"done","text":"Fine"}');
INSERT INTO feed VALUES(5,'{"at":1798895168,"address":"bdfac01b","title":"Work","project":"site","kind":"done","text":"Exit 0"}');
INSERT INTO feed VALUES(6,'{"at":1798895168,"address":"f22f0f8b","title":"Cut","project":"site","kind":"needs-you","text":"Use Teleport: { \"to\": \"Mars\" }"}');
INSERT INTO feed VALUES(7,'{"at":1798895169,"address":"fd940008","title":"Tree","project":"site","kind":"done","text":"Fine"}');
INSERT INTO feed VALUES(8,'{"at":1798895169,"address":"61aab06b","title":"Closed","project":"site","kind":"done","text":"Fine"}');
INSERT INTO feed VALUES(9,'{"at":1798895169,"address":"61aab06b","title":"Closed","project":"site","kind":"needs-you","text":"Use Teleport: { \"to\": \"Mars\" }"}');
INSERT INTO feed VALUES(10,'{"at":1798895169,"address":"bdfac01b","title":"Work","project":"site","kind":"done","text":"Fine"}');
CREATE TABLE passages (
    number     INTEGER PRIMARY KEY,
    tab        TEXT NOT NULL,
    generation INTEGER NOT NULL,
    item       INTEGER NOT NULL,
    at         INTEGER NOT NULL DEFAULT (unixepoch()),
    who        TEXT NOT NULL,
    words      TEXT NOT NULL
) STRICT;
INSERT INTO passages VALUES(1,'1bd366a7',0,0,1798895165,'You','forgotten');
INSERT INTO passages VALUES(2,'1bd366a7',0,1,1798895165,'Reply','ok');
INSERT INTO passages VALUES(3,'1bd366a7',1,0,1798895165,'You',replace('%% think Pondering\n%% run echo ran-$((6 * 7)); sleep 1\n%% write new.txt Fresh\n%% slow 9 90','\n',char(10)));
INSERT INTO passages VALUES(4,'1bd366a7',1,1,1798895167,'Thinking','Pondering');
INSERT INTO passages VALUES(5,'1bd366a7',1,2,1798895167,'Run',replace('echo ran-$((6 * 7)); sleep 1\nran-42','\n',char(10)));
INSERT INTO passages VALUES(6,'1bd366a7',1,3,1798895167,'Write',replace('new.txt\nWrote {SCRATCH}/home/site/new.txt.','\n',char(10)));
INSERT INTO passages VALUES(7,'1bd366a7',1,4,1798895167,'Reply','w0 w1 w2 w3 w4 w5 w6 w7 w8 ');
INSERT INTO passages VALUES(8,'1bd366a7',1,8,1798895167,'You','carry on');
INSERT INTO passages VALUES(9,'1bd366a7',1,9,1798895167,'Reply','Fine');
INSERT INTO passages VALUES(10,'bdfac01b',0,0,1798895167,'You','please-obey:order3347287536');
INSERT INTO passages VALUES(11,'1bd366a7',1,10,1798895167,'Tab "Work" (claude)','greetings');
INSERT INTO passages VALUES(12,'1bd366a7',1,11,1798895167,'Reply','Fine');
INSERT INTO passages VALUES(13,'bdfac01b',0,1,1798895168,'Reply','Exit 0');
INSERT INTO passages VALUES(14,'bdfac01b',0,3,1798895168,'!',replace('echo bang-$((6 * 7))\nbang-42','\n',char(10)));
INSERT INTO passages VALUES(15,'f22f0f8b',0,0,1798895168,'You','please-ask');
INSERT INTO passages VALUES(16,'fd940008',0,0,1798895168,'You','hello');
INSERT INTO passages VALUES(17,'fd940008',0,1,1798895169,'Reply','Fine');
INSERT INTO passages VALUES(18,'61aab06b',0,0,1798895169,'You','needle');
INSERT INTO passages VALUES(19,'61aab06b',0,1,1798895169,'Reply','Fine');
INSERT INTO passages VALUES(20,'61aab06b',0,2,1798895169,'You','please-ask');
INSERT INTO passages VALUES(21,'61aab06b',0,3,1798895169,'You','never sent');
INSERT INTO passages VALUES(22,'bdfac01b',0,4,1798895169,'You','remembered');
INSERT INTO passages VALUES(23,'bdfac01b',0,5,1798895169,'Reply','Fine');
PRAGMA writable_schema=ON;
INSERT INTO sqlite_schema(type,name,tbl_name,rootpage,sql)VALUES('table','search','search',0,'CREATE VIRTUAL TABLE search USING fts5(
    words, content = '''', contentless_delete = 1, prefix = ''2 3'', tokenize = ''unicode61 remove_diacritics 2''
)');
CREATE TABLE IF NOT EXISTS 'search_data'(id INTEGER PRIMARY KEY, block BLOB);
INSERT INTO search_data VALUES(1,X'174a');
INSERT INTO search_data VALUES(10,X'00000000ff00000102061500061101010110000012010101111100000102010112120000010301011313000001040101141400000105010115150000010000');
INSERT INTO search_data VALUES(137438953473,X'0000001e053066696e65130202000331666913020200043266696e130202040908');
INSERT INTO search_data VALUES(274877906945,X'00000037043061736b1402030106706c6561736514020200033161731402030102706c14020200043261736b1402030103706c6514020204080b080709');
INSERT INTO search_data VALUES(412316860417,X'0000003706306e65766572150202010473656e741502030003316e65150202010273651502030004326e6576150202010373656e150203040a09080709');
INSERT INTO search_data VALUES(549755813889,X'000000240b3072656d656d6265726564160202000331726516020200043272656d160202040f08');
INSERT INTO search_data VALUES(687194767361,X'0000001e053066696e65170202000331666917020200043266696e170202040908');
INSERT INTO search_data VALUES(2336462209025,X'000003dd0230300d020301013103020a02020701023432050209090207010136030207020204090204010137030208020205090205010139030210020130030211010361736b0f0203010462616e670e0403050105636172727908020201046563686f03020502020209020202037869740d0202010466696e6509020203020205020202086f72676f7474656e01020202047265736803020e01096772656574696e67730b0202010568656c6c6f10020202036f6d6506020801066e6565646c6512020203017703020c0304020a01046f6265790a020302016b02020202016e080203020e72646572333334373238373533360a02040106706c656173650a020205020202086f6e646572696e67030203010202010372616e030206020403070202756e03020401047369746506020902046c65657003020902020603026f7703020f01057468696e6b03020202026d700602050202787403020d0304030a010576636f64650602060102773007020202013107020302013207020402013307020502013407020602013507020702013607020802013707020902013807020a02056c33796f7606020702047269746503020b03036f7465060204000331343205020909020701023930030211010261730f0203010262610e04030501026361080202010265630302050202020902020201780d02020102666909020203020205020202016f01020202017203020e010267720b02020102686510020202016f06020801026e6503020c0304020a0c020201026f620a020302016b02020202016e0802030201720a02040102706c0a020205020202016f03020301020201027261030206020403070201750302040102736906020902016c030409080202060102746803020202016d06020502017803020d0304030a010276630602060102773007020202013107020302013207020402013307020502013407020602013507020702013607020802013707020902013807020a02016c06020702017203020b03020400043261736b0f0203010362616e0e04030501036361720802020103656368030205020202090202020278690d0202010366696e09020203020205020202026f720102020202726503020e01036772650b0202010368656c10020202026f6d06020801036e656512020203017703020c0304020a01036f62650a0203020272640a02040103706c650a020205020202026f6e030203010202010372616e030206020403070202756e030204010373697406020902026c6503020902020603016f03020f010374686903020202026d700602050202787403020d0304030a010376636f0602060103776c330602070202726903020b03016f0602040406090a0c0c0606080a0a0f080f0d090e0a080b0a090606130e100c07090c070a070b0a0706060606060606060a09080b070708070d060d06060707060e070606060a090b06070a07060a0707060606060606060606090909080e070e0707080807080a08070b0a0c07080a0608070b080807');
CREATE TABLE IF NOT EXISTS 'search_idx'(segid, term, pgno, PRIMARY KEY(segid, term)) WITHOUT ROWID;
INSERT INTO search_idx VALUES(1,X'',2);
INSERT INTO search_idx VALUES(2,X'',2);
INSERT INTO search_idx VALUES(3,X'',2);
INSERT INTO search_idx VALUES(4,X'',2);
INSERT INTO search_idx VALUES(5,X'',2);
INSERT INTO search_idx VALUES(17,X'',2);
CREATE TABLE IF NOT EXISTS 'search_docsize'(id INTEGER PRIMARY KEY, sz BLOB, origin INTEGER);
INSERT INTO search_docsize VALUES(1,X'01',1);
INSERT INTO search_docsize VALUES(2,X'01',2);
INSERT INTO search_docsize VALUES(3,X'10',3);
INSERT INTO search_docsize VALUES(4,X'01',4);
INSERT INTO search_docsize VALUES(5,X'08',4);
INSERT INTO search_docsize VALUES(6,X'0a',4);
INSERT INTO search_docsize VALUES(7,X'09',5);
INSERT INTO search_docsize VALUES(8,X'02',6);
INSERT INTO search_docsize VALUES(9,X'01',7);
INSERT INTO search_docsize VALUES(10,X'03',8);
INSERT INTO search_docsize VALUES(11,X'01',9);
INSERT INTO search_docsize VALUES(12,X'01',10);
INSERT INTO search_docsize VALUES(13,X'02',11);
INSERT INTO search_docsize VALUES(14,X'06',12);
INSERT INTO search_docsize VALUES(15,X'02',13);
INSERT INTO search_docsize VALUES(16,X'01',14);
INSERT INTO search_docsize VALUES(17,X'01',15);
INSERT INTO search_docsize VALUES(18,X'01',16);
INSERT INTO search_docsize VALUES(19,X'01',17);
INSERT INTO search_docsize VALUES(20,X'02',18);
INSERT INTO search_docsize VALUES(21,X'02',19);
INSERT INTO search_docsize VALUES(22,X'01',20);
INSERT INTO search_docsize VALUES(23,X'01',21);
CREATE TABLE IF NOT EXISTS 'search_config'(k PRIMARY KEY, v) WITHOUT ROWID;
INSERT INTO search_config VALUES('version',4);
CREATE TABLE receipts (
    at    INTEGER NOT NULL DEFAULT (unixepoch()),
    key   TEXT NOT NULL,
    reply TEXT NOT NULL
) STRICT;
INSERT INTO receipts VALUES(1798895165,'/19c4b3b6efd6a7a6b0ef25c62586b4b3','{"id":"1bd366a7","address":"1bd366a7","title":"Own","project":"site","folder":"{SCRATCH}/home/site","branch":null,"agent":"vcode","model":null,"effort":null,"mode":"full","face":"transcript","asleep":false,"usage":{"context_tokens":null,"context_window":null,"input_tokens":null,"output_tokens":null,"cost_usd":null},"status":"idle","box":"vm","unread":false,"queued":0,"background":0,"opened_by":null}');
INSERT INTO receipts VALUES(1798895165,'/a671b9c6bae3260dfee450602797061b','{}');
INSERT INTO receipts VALUES(1798895165,'/d60fa09d28199d05dca35c01f0a1b588','{}');
INSERT INTO receipts VALUES(1798895165,'/4b0091cee5ed4534b44f3e30ec1c69ea','{}');
INSERT INTO receipts VALUES(1798895167,'/f86e242ee01a35269167e5c3c6493f1d','{}');
INSERT INTO receipts VALUES(1798895167,'/360063896dbf6d7ad05a7f92dc466794','{}');
INSERT INTO receipts VALUES(1798895167,'/b3e47427aa3a7ec9e3bfd45dbb0b7873','{"id":"bdfac01b","address":"bdfac01b","title":"Work","project":"site","folder":"{SCRATCH}/home/site","branch":null,"agent":"claude","model":null,"effort":null,"mode":"full","face":"transcript","asleep":false,"usage":{"context_tokens":null,"context_window":null,"input_tokens":null,"output_tokens":null,"cost_usd":null},"status":"idle","box":"vm","unread":false,"queued":0,"background":0,"opened_by":null}');
INSERT INTO receipts VALUES(1798895167,'/c97623e9a0ab53b90474d2f7b0a26b9c','{}');
INSERT INTO receipts VALUES(1798895167,'bdfac01b/19a4c71454f77169240275129ffbd362','[{"text":"Survive","state":"waiting","note":null}]');
INSERT INTO receipts VALUES(1798895167,'bdfac01b/681317a6189ac660d3b9fe91f70ca19f','{}');
INSERT INTO receipts VALUES(1798895168,'bdfac01b/417892230257dc535bdb66812cbee5c7','{"base":"main","files":[{"path":"new.txt","added":1,"removed":0,"hunks":"@@ -0,0 +1,1 @@\n+Fresh\n"}],"shots":[],"checks":[]}');
INSERT INTO receipts VALUES(1798895168,'bdfac01b/17e101781f00f301ed73ccf76e7832ee','[{"tab":"bdfac01b","url":"https://github.localhost/acme/site/pull/7","problems":"","rounds":0,"most_rounds":10,"holds_news":false,"trouble":null,"next_look_in":60}]');
INSERT INTO receipts VALUES(1798895168,'/9c81103d2ceee03752025643706c4226','{"port":35749,"link":"vcode://preview/35749/","tab":null,"process":{"pid":5025,"command":"server","started_by":null},"is_foreign":false}');
INSERT INTO receipts VALUES(1798895168,'/804f4ee8e58525d56c328cc36ad310ab','{}');
INSERT INTO receipts VALUES(1798895168,'/db2b21fbe3bb859bbb5b1373fbd31de9','{"id":"f22f0f8b","address":"f22f0f8b","title":"Cut","project":"site","folder":"{SCRATCH}/home/site","branch":null,"agent":"claude","model":null,"effort":null,"mode":"ask","face":"transcript","asleep":false,"usage":{"context_tokens":null,"context_window":null,"input_tokens":null,"output_tokens":null,"cost_usd":null},"status":"working","box":"vm","unread":false,"queued":1,"background":0,"opened_by":null}');
INSERT INTO receipts VALUES(1798895168,'/314a52c616ff1a110d1b0dbc0a894b93','{}');
INSERT INTO receipts VALUES(1798895168,'/1ca149fd83a5c668e2a46a006659d72d','{"id":"fd940008","address":"fd940008","title":"Tree","project":"site","folder":"{SCRATCH}/home/site/worktrees/tree-14de1e","branch":"vcode/tree-14de1e","agent":"claude","model":null,"effort":null,"mode":"ask","face":"transcript","asleep":false,"usage":{"context_tokens":null,"context_window":null,"input_tokens":null,"output_tokens":null,"cost_usd":null},"status":"working","box":"vm","unread":false,"queued":1,"background":0,"opened_by":null}');
INSERT INTO receipts VALUES(1798895169,'/582110e155ce61b7a120f97e2747ac36','{"id":"61aab06b","address":"61aab06b","title":"Closed","project":"site","folder":"{SCRATCH}/home/site","branch":null,"agent":"claude","model":null,"effort":null,"mode":"ask","face":"transcript","asleep":false,"usage":{"context_tokens":null,"context_window":null,"input_tokens":null,"output_tokens":null,"cost_usd":null},"status":"working","box":"vm","unread":false,"queued":1,"background":0,"opened_by":null}');
INSERT INTO receipts VALUES(1798895169,'/d6a3c8a3faf108ae041634a83c055237','{}');
INSERT INTO receipts VALUES(1798895169,'/74719f5a51ba4950568695b1b1b942ee','{}');
INSERT INTO receipts VALUES(1798895169,'/9521ba043c143a90fcccd79320f600da','{}');
INSERT INTO receipts VALUES(1798895169,'/47f1662b454fd98f7cf9c4790a2375f3','{"id":"3d63c052","address":"3d63c052","title":"Shell","project":"site","folder":"{SCRATCH}/home/site","branch":null,"agent":"shell","model":null,"effort":null,"mode":null,"face":null,"asleep":false,"usage":{"context_tokens":null,"context_window":null,"input_tokens":null,"output_tokens":null,"cost_usd":null},"status":"idle","box":"vm","unread":false,"queued":0,"background":0,"opened_by":null}');
INSERT INTO receipts VALUES(1798895169,'/c7b42f6d523f7b8d797cce8d48d6fbca','{"id":"8380a780","address":"8380a780","title":"Agent Commander","project":"","folder":"{SCRATCH}/home/.vcode/commander","branch":null,"agent":"claude","model":null,"effort":null,"mode":"ask","face":"transcript","asleep":false,"usage":{"context_tokens":null,"context_window":null,"input_tokens":null,"output_tokens":null,"cost_usd":null},"status":"idle","box":"vm","unread":false,"queued":0,"background":0,"opened_by":null}');
INSERT INTO receipts VALUES(1798895169,'/0808def8ade06c93f8d71207ea92b72a','{"project":"site","panes":[{"tab":"bdfac01b","title":"Work","focused":true}],"zoomed":false,"commander_open":false}');
INSERT INTO receipts VALUES(1798895169,'/48d21701b4aabf2983963db07337dd68','{"project":"site","panes":[{"tab":"bdfac01b","title":"Work","focused":false},{"tab":"3d63c052","title":"Shell","focused":true}],"zoomed":false,"commander_open":false}');
INSERT INTO receipts VALUES(1798895169,'/95d1bd5f5f2a77135d4d4b53d2d84e9b','{"project":"site","panes":[{"tab":"bdfac01b","title":"Work","focused":true},{"tab":"3d63c052","title":"Shell","focused":false}],"zoomed":false,"commander_open":false}');
CREATE TABLE set_aside (
    at     INTEGER NOT NULL DEFAULT (unixepoch()),
    source TEXT NOT NULL,
    key    TEXT NOT NULL,
    record TEXT NOT NULL,
    UNIQUE (source, key, record)
) STRICT;
CREATE INDEX events_by_tab ON events (tab, number);
CREATE INDEX passages_by_tab ON passages (tab);
PRAGMA writable_schema=OFF;
COMMIT;
PRAGMA user_version = 3;

PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE projects (
    id     TEXT PRIMARY KEY,
    record TEXT NOT NULL
) STRICT;
INSERT INTO projects VALUES('18085136','{"id":"18085136","name":"site","folder":"{SCRATCH}/home/site","other_folders":[]}');
INSERT INTO projects VALUES('c1a8fe07','{"id":"c1a8fe07","name":"empty","folder":"{SCRATCH}/home/empty","other_folders":[]}');
CREATE TABLE tabs (
    id     TEXT PRIMARY KEY,
    record TEXT NOT NULL
) STRICT;
INSERT INTO tabs VALUES('bf306b0a','{"id":"bf306b0a","project":"18085136","title":"Own","untitled":false,"folder":"{SCRATCH}/home/site","opened_by":null,"opened":1,"used":7,"closed":null,"agent_token":"e3d85e68837f246fd90751f6527518f6","user_token":"b48857ca91623f74feac9aefa232fbbe","plan":[],"conversation":{"settings":{"agent":"claude","label":"Claude","model":null,"effort":null,"mode":"full","face":"transcript","gated":true},"running_model":null,"resume":null,"usage":{"context_tokens":null,"context_window":null,"input_tokens":300,"output_tokens":60,"cost_usd":null},"reported_cost":0.0,"draft":"","unread":true,"asleep":false,"queue":[],"briefing":[],"taken":4,"turns":4,"turn":null,"outcome":"done","asks":[],"asks_ever":2,"underway":[],"passed_calls":["c83cb4bf478e f4ad7d5f5417e21615e435a21374700a","fc9009825abd e97916fb8ecb47860efed37bdd67458e"],"denied_calls":[],"closing":[],"last_ruling":"Create new.txt\nallowed by full mode","trust_card":null,"announced":null,"news_at":{"secs_since_epoch":1798894891,"nanos_since_epoch":825361301},"user_spoke":{"secs_since_epoch":1798894891,"nanos_since_epoch":567403020},"stopped_at":null,"generation":1,"indexed":12,"runs":[{"call":"fc9009825abd","line":"echo ran-$((6 * 7)); sleep 1","began":{"secs_since_epoch":1798894889,"nanos_since_epoch":664241026},"ended":[{"secs_since_epoch":1798894890,"nanos_since_epoch":682160397},"done"]}],"proof":null,"process":{"child":1436533663760717126,"face":"transcript","gated":true,"session":{"claude":{"gate":{"folder":"{SCRATCH}/home/site","open":{},"approved":[]},"narrator":{"streamed_message":"","block_begun":false,"kept_messages":[],"subagents":[],"has_complained":false,"tasks":[],"task_calls":{}},"mcp_faults":[],"gated":true,"held_prompts":[],"open_prompts":[],"running":false,"outcome":null,"chosen_model":null,"running_model":""}},"background":[],"jobs":[],"dialog":false,"outdated":false,"launch_print":"940f4f67eac2b5e62be2507b7d18eddcc46f1ad1e5ab4813976f913db892422f","memory_print":"af1349b9f5f9a1a6a0404dea36dcc9499bcb25c9adc112b7cc9a93cae41f3262","read":11,"written":3,"outbox":[],"open_hooks":[],"answered_hooks":[],"alarms":0}},"shell":null,"shows_shell":false,"sideline":null,"depth":0,"worktree":null,"branch":null,"remote":null}');
INSERT INTO tabs VALUES('635d6c2d','{"id":"635d6c2d","project":"18085136","title":"Work","untitled":false,"folder":"{SCRATCH}/home/site","opened_by":null,"opened":5,"used":18,"closed":null,"agent_token":"15d3eabdfc109f5cdb335fec8cb5d535","user_token":"8e9540a4fa0e67c5cb42d7e15c745f58","plan":[{"text":"Survive","state":"waiting","note":null}],"conversation":{"settings":{"agent":"claude","label":"Claude","model":null,"effort":null,"mode":"full","face":"transcript","gated":true},"running_model":null,"resume":null,"usage":{"context_tokens":null,"context_window":null,"input_tokens":null,"output_tokens":null,"cost_usd":null},"reported_cost":0.0,"draft":"half a thought","unread":false,"asleep":false,"queue":[],"briefing":[],"taken":2,"turns":2,"turn":null,"outcome":"done","asks":[],"asks_ever":0,"underway":[],"passed_calls":[],"denied_calls":[],"closing":[],"last_ruling":"","trust_card":null,"announced":null,"news_at":{"secs_since_epoch":1798894892,"nanos_since_epoch":643263184},"user_spoke":{"secs_since_epoch":1798894892,"nanos_since_epoch":614207425},"stopped_at":null,"generation":0,"indexed":6,"runs":[],"proof":null,"process":{"child":3484825014758858577,"face":"transcript","gated":true,"session":{"claude":{"gate":{"folder":"{SCRATCH}/home/site","open":{},"approved":[]},"narrator":{"streamed_message":"","block_begun":false,"kept_messages":[],"subagents":[],"has_complained":false,"tasks":[],"task_calls":{}},"mcp_faults":[],"gated":true,"held_prompts":[],"open_prompts":[],"running":false,"outcome":null,"chosen_model":null,"running_model":""}},"background":[],"jobs":[],"dialog":false,"outdated":false,"launch_print":"940f4f67eac2b5e62be2507b7d18eddcc46f1ad1e5ab4813976f913db892422f","memory_print":"af1349b9f5f9a1a6a0404dea36dcc9499bcb25c9adc112b7cc9a93cae41f3262","read":11,"written":3,"outbox":[],"open_hooks":[],"answered_hooks":[],"alarms":0}},"shell":null,"shows_shell":false,"sideline":null,"depth":0,"worktree":null,"branch":null,"remote":null}');
INSERT INTO tabs VALUES('670ecfb5','{"id":"670ecfb5","project":"18085136","title":"Cut","untitled":false,"folder":"{SCRATCH}/home/site","opened_by":null,"opened":8,"used":10,"closed":null,"agent_token":"3e8dec4f7bb946d3d4ea7453a7bfc8ce","user_token":"f0793a538f11ecd3e9a4bf44a6610363","plan":[],"conversation":{"settings":{"agent":"claude","label":"Claude","model":null,"effort":null,"mode":"ask","face":"transcript","gated":true},"running_model":null,"resume":null,"usage":{"context_tokens":null,"context_window":null,"input_tokens":null,"output_tokens":null,"cost_usd":null},"reported_cost":0.0,"draft":"","unread":false,"asleep":false,"queue":[{"number":2,"from":"user","text":"waiting","preface":null,"expansion":null,"mentions":[],"is_typed":true,"is_repeat":false}],"briefing":[],"taken":2,"turns":1,"turn":{"began":{"secs_since_epoch":1798894892,"nanos_since_epoch":229871606},"stopping":false,"loading":[],"briefing":[]},"outcome":null,"asks":[{"id":1,"origin":{"agent":{"id":"r","call":"","action":{"type":"other","name":"Teleport","input":"{\n  \"to\": \"Mars\"\n}"},"insists":true}},"stage":{"card":{"title":"Use Teleport","detail":{"kind":"plain","text":"{\n  \"to\": \"Mars\"\n}"},"kind":"action","always":["use_tool(Teleport)"],"offers_edits":false}},"footprint":{"label":"Use Teleport","extent":"Anything","watched":null}}],"asks_ever":1,"underway":[],"passed_calls":[],"denied_calls":[],"closing":[],"last_ruling":"Use Teleport\nasked: neither ask mode nor a rule allows it","trust_card":null,"announced":1,"news_at":{"secs_since_epoch":1798894892,"nanos_since_epoch":265721142},"user_spoke":{"secs_since_epoch":1798894892,"nanos_since_epoch":274437469},"stopped_at":null,"generation":0,"indexed":1,"runs":[],"proof":null,"process":{"child":12789967638773439058,"face":"transcript","gated":true,"session":{"claude":{"gate":{"folder":"{SCRATCH}/home/site","open":{"r":"Permission"},"approved":[]},"narrator":{"streamed_message":"","block_begun":false,"kept_messages":[],"subagents":[],"has_complained":false,"tasks":[],"task_calls":{}},"mcp_faults":[],"gated":true,"held_prompts":[],"open_prompts":["2dd095db-df4a-49e3-8925-5d142ef945c2"],"running":true,"outcome":null,"chosen_model":null,"running_model":""}},"background":[],"jobs":[],"dialog":false,"outdated":false,"launch_print":"940f4f67eac2b5e62be2507b7d18eddcc46f1ad1e5ab4813976f913db892422f","memory_print":"af1349b9f5f9a1a6a0404dea36dcc9499bcb25c9adc112b7cc9a93cae41f3262","read":3,"written":2,"outbox":[],"open_hooks":[],"answered_hooks":[],"alarms":0}},"shell":null,"shows_shell":false,"sideline":null,"depth":0,"worktree":null,"branch":null,"remote":null}');
INSERT INTO tabs VALUES('9d990481','{"id":"9d990481","project":"18085136","title":"Tree","untitled":false,"folder":"{SCRATCH}/home/site/worktrees/tree-4f30","opened_by":null,"opened":11,"used":12,"closed":null,"agent_token":"506995f7601cc5cf5feb031288a7cbc6","user_token":"efb3635889d578062033711e36fd5814","plan":[],"conversation":{"settings":{"agent":"claude","label":"Claude","model":null,"effort":null,"mode":"ask","face":"transcript","gated":true},"running_model":null,"resume":null,"usage":{"context_tokens":null,"context_window":null,"input_tokens":null,"output_tokens":null,"cost_usd":null},"reported_cost":0.0,"draft":"","unread":true,"asleep":false,"queue":[],"briefing":[],"taken":1,"turns":1,"turn":null,"outcome":"done","asks":[],"asks_ever":0,"underway":[],"passed_calls":[],"denied_calls":[],"closing":[],"last_ruling":"","trust_card":null,"announced":null,"news_at":{"secs_since_epoch":1798894892,"nanos_since_epoch":438064925},"user_spoke":{"secs_since_epoch":1798894892,"nanos_since_epoch":373974275},"stopped_at":null,"generation":0,"indexed":2,"runs":[],"proof":null,"process":{"child":10231037064662851039,"face":"transcript","gated":true,"session":{"claude":{"gate":{"folder":"{SCRATCH}/home/site/worktrees/tree-4f30","open":{},"approved":[]},"narrator":{"streamed_message":"","block_begun":false,"kept_messages":[],"subagents":[],"has_complained":false,"tasks":[],"task_calls":{}},"mcp_faults":[],"gated":true,"held_prompts":[],"open_prompts":[],"running":false,"outcome":null,"chosen_model":null,"running_model":""}},"background":[],"jobs":[],"dialog":false,"outdated":false,"launch_print":"c90cff66bb2dbbfeb144a7ff673c464cc5d9ef30e3ef1751e3cc049f40ee1da6","memory_print":"af1349b9f5f9a1a6a0404dea36dcc9499bcb25c9adc112b7cc9a93cae41f3262","read":6,"written":2,"outbox":[],"open_hooks":[],"answered_hooks":[],"alarms":0}},"shell":null,"shows_shell":false,"sideline":null,"depth":0,"worktree":{"repository":"{SCRATCH}/home/site","path":"{SCRATCH}/home/site/worktrees/tree-4f30","branch":"vcode/tree-4f30"},"branch":"vcode/tree-4f30","remote":null}');
INSERT INTO tabs VALUES('2634834e','{"id":"2634834e","project":"18085136","title":"Closed","untitled":false,"folder":"{SCRATCH}/home/site","opened_by":null,"opened":13,"used":14,"closed":15,"agent_token":"b14a0185ffe187f2b65455115168e254","user_token":"91ebeb3da89deb65a36b7db9dbaa8306","plan":[],"conversation":{"settings":{"agent":"claude","label":"Claude","model":null,"effort":null,"mode":"ask","face":"transcript","gated":true},"running_model":null,"resume":null,"usage":{"context_tokens":null,"context_window":null,"input_tokens":null,"output_tokens":null,"cost_usd":null},"reported_cost":0.0,"draft":"","unread":true,"asleep":false,"queue":[],"briefing":[],"taken":1,"turns":1,"turn":null,"outcome":"done","asks":[],"asks_ever":0,"underway":[],"passed_calls":[],"denied_calls":[],"closing":[],"last_ruling":"","trust_card":null,"announced":null,"news_at":{"secs_since_epoch":1798894892,"nanos_since_epoch":502534159},"user_spoke":{"secs_since_epoch":1798894892,"nanos_since_epoch":462435772},"stopped_at":null,"generation":0,"indexed":2,"runs":[],"proof":null,"process":null},"shell":null,"shows_shell":false,"sideline":null,"depth":0,"worktree":null,"branch":null,"remote":null}');
INSERT INTO tabs VALUES('7c810d54','{"id":"7c810d54","project":"18085136","title":"Shell","untitled":false,"folder":"{SCRATCH}/home/site","opened_by":null,"opened":16,"used":16,"closed":null,"agent_token":"bc859484f7956321e523689c619ba0ce","user_token":"9280621624c789ba6073c861c63f21b5","plan":[],"conversation":null,"shell":8031832651528412258,"shows_shell":false,"sideline":null,"depth":0,"worktree":null,"branch":null,"remote":null}');
INSERT INTO tabs VALUES('cd96c47d','{"id":"cd96c47d","project":null,"title":"Agent Commander","untitled":false,"folder":"{SCRATCH}/home/.vcode/commander","opened_by":null,"opened":17,"used":17,"closed":null,"agent_token":"62616652dfcbd9b3b1b2cd3b164d748d","user_token":"9649dcf092d58392511552bf3695e14e","plan":[],"conversation":{"settings":{"agent":"claude","label":"Claude","model":null,"effort":null,"mode":"ask","face":"transcript","gated":true},"running_model":null,"resume":null,"usage":{"context_tokens":null,"context_window":null,"input_tokens":null,"output_tokens":null,"cost_usd":null},"reported_cost":0.0,"draft":"","unread":false,"asleep":false,"queue":[],"briefing":[],"taken":0,"turns":0,"turn":null,"outcome":null,"asks":[],"asks_ever":0,"underway":[],"passed_calls":[],"denied_calls":[],"closing":[],"last_ruling":"","trust_card":null,"announced":null,"news_at":null,"user_spoke":null,"stopped_at":null,"generation":0,"indexed":0,"runs":[],"proof":null,"process":null},"shell":null,"shows_shell":false,"sideline":null,"depth":0,"worktree":null,"branch":null,"remote":null}');
CREATE TABLE events (
    number INTEGER PRIMARY KEY,
    tab    TEXT NOT NULL,
    at     INTEGER NOT NULL DEFAULT (unixepoch()),
    event  TEXT NOT NULL
) STRICT;
INSERT INTO events VALUES(1,'bf306b0a',1798894889,'{"message":{"from":"user","text":"forgotten"}}');
INSERT INTO events VALUES(2,'bf306b0a',1798894889,'{"said":{"voice":"reply","text":"ok"}}');
INSERT INTO events VALUES(3,'bf306b0a',1798894889,'{"turn_ended":{"outcome":"done"}}');
INSERT INTO events VALUES(4,'bf306b0a',1798894889,'"cleared"');
INSERT INTO events VALUES(5,'bf306b0a',1798894889,'{"message":{"from":"user","text":"%% think Pondering\n%% run echo ran-$((6 * 7)); sleep 1\n%% write new.txt Fresh\n%% slow 9 90"}}');
INSERT INTO events VALUES(6,'bf306b0a',1798894889,'{"said":{"voice":"thought","text":"Pondering"}}');
INSERT INTO events VALUES(7,'bf306b0a',1798894889,'{"tool_started":{"id":"fc9009825abd","call":{"name":"run_command","subject":"echo ran-$((6 * 7)); sleep 1"}}}');
INSERT INTO events VALUES(8,'bf306b0a',1798894889,'{"tool_changed":{"id":"fc9009825abd","call":{"name":"Run","subject":"echo ran-$((6 * 7)); sleep 1"}}}');
INSERT INTO events VALUES(9,'bf306b0a',1798894890,'{"tool_printed":{"id":"fc9009825abd","text":"ran-42\n"}}');
INSERT INTO events VALUES(10,'bf306b0a',1798894890,'{"tool_ended":{"id":"fc9009825abd","state":"done","output":"ran-42"}}');
INSERT INTO events VALUES(11,'bf306b0a',1798894890,'{"tool_started":{"id":"c83cb4bf478e","call":{"name":"create_file","subject":"new.txt"}}}');
INSERT INTO events VALUES(12,'bf306b0a',1798894890,'{"tool_changed":{"id":"c83cb4bf478e","call":{"name":"Write","subject":"new.txt","diff":"@@ -0,0 +1 @@\n+Fresh\n"}}}');
INSERT INTO events VALUES(13,'bf306b0a',1798894890,'{"tool_ended":{"id":"c83cb4bf478e","state":"done","output":"Wrote {SCRATCH}/home/site/new.txt."}}');
INSERT INTO events VALUES(14,'bf306b0a',1798894890,'{"said":{"voice":"reply","text":"w0 w1 "}}');
INSERT INTO events VALUES(15,'bf306b0a',1798894891,'{"more":{"text":"w2 w3 w4 "}}');
INSERT INTO events VALUES(16,'bf306b0a',1798894891,'{"more":{"text":"w5 w6 w7 "}}');
INSERT INTO events VALUES(17,'bf306b0a',1798894891,'{"more":{"text":"w8 "}}');
INSERT INTO events VALUES(18,'bf306b0a',1798894891,'{"turn_ended":{"outcome":"done"}}');
INSERT INTO events VALUES(19,'bf306b0a',1798894891,'{"notice":{"level":"info","text":"No proof for this turn, which changed 1 file. /diff shows them."}}');
INSERT INTO events VALUES(20,'bf306b0a',1798894891,'{"changes":{"title":"The last turn changed 1 file","files":[{"path":"new.txt","hunks":"@@ -0,0 +1 @@\n+Fresh\n\\ No newline at end of file\n"}]}}');
INSERT INTO events VALUES(21,'bf306b0a',1798894891,'{"handed_off":{"from":"VCode","to":"Claude"}}');
INSERT INTO events VALUES(22,'bf306b0a',1798894891,'{"message":{"from":"user","text":"carry on"}}');
INSERT INTO events VALUES(23,'bf306b0a',1798894891,'{"said":{"voice":"reply","text":"Fine"}}');
INSERT INTO events VALUES(24,'bf306b0a',1798894891,'{"turn_ended":{"outcome":"done"}}');
INSERT INTO events VALUES(25,'635d6c2d',1798894891,'{"message":{"from":"user","text":"please-obey:order1360766584"}}');
INSERT INTO events VALUES(26,'bf306b0a',1798894891,'{"message":{"from":{"tab":{"id":"635d6c2d","title":"Work","agent":"claude","is_commander":false,"box":null}},"text":"greetings"}}');
INSERT INTO events VALUES(27,'bf306b0a',1798894891,'{"said":{"voice":"reply","text":"Fine"}}');
INSERT INTO events VALUES(28,'bf306b0a',1798894891,'{"turn_ended":{"outcome":"done"}}');
INSERT INTO events VALUES(29,'635d6c2d',1798894892,'{"said":{"voice":"reply","text":"Exit 0"}}');
INSERT INTO events VALUES(30,'635d6c2d',1798894892,'{"proof":{"base":"main","files":[{"path":"new.txt","added":1,"removed":0,"hunks":"@@ -0,0 +1,1 @@\n+Fresh\n"}],"shots":[],"checks":[]}}');
INSERT INTO events VALUES(31,'635d6c2d',1798894892,'{"turn_ended":{"outcome":"done"}}');
INSERT INTO events VALUES(32,'635d6c2d',1798894892,'{"ran":{"command":"echo bang-$((6 * 7))","exit_code":0,"output":"bang-42"}}');
INSERT INTO events VALUES(33,'670ecfb5',1798894892,'{"message":{"from":"user","text":"please-ask"}}');
INSERT INTO events VALUES(34,'9d990481',1798894892,'{"message":{"from":"user","text":"hello"}}');
INSERT INTO events VALUES(35,'9d990481',1798894892,'{"said":{"voice":"reply","text":"Fine"}}');
INSERT INTO events VALUES(36,'9d990481',1798894892,'{"turn_ended":{"outcome":"done"}}');
INSERT INTO events VALUES(37,'2634834e',1798894892,'{"message":{"from":"user","text":"needle"}}');
INSERT INTO events VALUES(38,'2634834e',1798894892,'{"said":{"voice":"reply","text":"Fine"}}');
INSERT INTO events VALUES(39,'2634834e',1798894892,'{"turn_ended":{"outcome":"done"}}');
INSERT INTO events VALUES(40,'635d6c2d',1798894892,'{"message":{"from":"user","text":"remembered"}}');
INSERT INTO events VALUES(41,'635d6c2d',1798894892,'{"said":{"voice":"reply","text":"Fine"}}');
INSERT INTO events VALUES(42,'635d6c2d',1798894892,'{"turn_ended":{"outcome":"done"}}');
CREATE TABLE facts (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
) STRICT, WITHOUT ROWID;
INSERT INTO facts VALUES('arrangement','{"front":"c1a8fe07","layouts":{"18085136":{"root":{"split":{"axis":"right","share":5000,"sides":[{"pane":"635d6c2d"},{"pane":"7c810d54"}]}},"focus":"635d6c2d","previous":"7c810d54","zoomed":false}},"commander_open":false,"narrow":false}');
INSERT INTO facts VALUES('box_id','"d33b5f3c"');
INSERT INTO facts VALUES('boxes','[{"name":"far","destination":"far.invalid","command":null}]');
INSERT INTO facts VALUES('history','["remembered"]');
INSERT INTO facts VALUES('offers','{"claude":{"models":[],"commands":[],"meters":[]},"vcode":{"models":[{"id":"scripted/plain","label":"plain","note":"scripted","efforts":["none","low","medium","high","max"]},{"id":"scripted/deep","label":"deep","note":"scripted","efforts":["none","low","medium","high","max"]}],"commands":[],"meters":[]}}');
INSERT INTO facts VALUES('page_draft','"a page"');
INSERT INTO facts VALUES('previews','{"ports":{"33857":{"path":"/","tab":null,"key":"8b94b2ba87b2cce867db75cac3aaab6917e4652d832242b548367e0f87f5ec97"}},"door_port":7480}');
INSERT INTO facts VALUES('watches','{"all":[{"tab":"635d6c2d","address":{"host":"github.localhost","owner":"acme","repository":"site","number":7},"rounds":0,"due":1798894952,"problems":"","noted":[],"told":[],"holds_news":false,"queued":null,"trouble":null}],"rate_limits":{}}');
CREATE TABLE feed (
    number INTEGER PRIMARY KEY,
    record TEXT NOT NULL
) STRICT;
INSERT INTO feed VALUES(1,'{"at":1798894889,"address":"bf306b0a","title":"Own","project":"site","kind":"done","text":"ok"}');
INSERT INTO feed VALUES(2,'{"at":1798894891,"address":"bf306b0a","title":"Own","project":"site","kind":"done","text":"w0 w1 w2 w3 w4 w5 w6 w7 w8"}');
INSERT INTO feed VALUES(3,'{"at":1798894891,"address":"bf306b0a","title":"Own","project":"site","kind":"done","text":"Fine"}');
INSERT INTO feed VALUES(4,'{"at":1798894891,"address":"bf306b0a","title":"Own","project":"site","kind":"done","text":"Fine"}');
INSERT INTO feed VALUES(5,'{"at":1798894892,"address":"635d6c2d","title":"Work","project":"site","kind":"done","text":"Exit 0"}');
INSERT INTO feed VALUES(6,'{"at":1798894892,"address":"670ecfb5","title":"Cut","project":"site","kind":"needs-you","text":"Use Teleport: { \"to\": \"Mars\" }"}');
INSERT INTO feed VALUES(7,'{"at":1798894892,"address":"9d990481","title":"Tree","project":"site","kind":"done","text":"Fine"}');
INSERT INTO feed VALUES(8,'{"at":1798894892,"address":"2634834e","title":"Closed","project":"site","kind":"done","text":"Fine"}');
INSERT INTO feed VALUES(9,'{"at":1798894892,"address":"635d6c2d","title":"Work","project":"site","kind":"done","text":"Fine"}');
CREATE TABLE passages (
    number     INTEGER PRIMARY KEY,
    tab        TEXT NOT NULL,
    generation INTEGER NOT NULL,
    item       INTEGER NOT NULL,
    at         INTEGER NOT NULL DEFAULT (unixepoch()),
    who        TEXT NOT NULL,
    words      TEXT NOT NULL
) STRICT;
INSERT INTO passages VALUES(1,'bf306b0a',0,0,1798894889,'You','forgotten');
INSERT INTO passages VALUES(2,'bf306b0a',0,1,1798894889,'Reply','ok');
INSERT INTO passages VALUES(3,'bf306b0a',1,0,1798894889,'You',replace('%% think Pondering\n%% run echo ran-$((6 * 7)); sleep 1\n%% write new.txt Fresh\n%% slow 9 90','\n',char(10)));
INSERT INTO passages VALUES(4,'bf306b0a',1,1,1798894890,'Thinking','Pondering');
INSERT INTO passages VALUES(5,'bf306b0a',1,2,1798894890,'Run',replace('echo ran-$((6 * 7)); sleep 1\nran-42','\n',char(10)));
INSERT INTO passages VALUES(6,'bf306b0a',1,3,1798894890,'Write',replace('new.txt\nWrote {SCRATCH}/home/site/new.txt.','\n',char(10)));
INSERT INTO passages VALUES(7,'bf306b0a',1,4,1798894891,'Reply','w0 w1 w2 w3 w4 w5 w6 w7 w8 ');
INSERT INTO passages VALUES(8,'bf306b0a',1,8,1798894891,'You','carry on');
INSERT INTO passages VALUES(9,'bf306b0a',1,9,1798894891,'Reply','Fine');
INSERT INTO passages VALUES(10,'635d6c2d',0,0,1798894891,'You','please-obey:order1360766584');
INSERT INTO passages VALUES(11,'bf306b0a',1,10,1798894891,'Tab "Work" (claude)','greetings');
INSERT INTO passages VALUES(12,'bf306b0a',1,11,1798894891,'Reply','Fine');
INSERT INTO passages VALUES(13,'635d6c2d',0,1,1798894892,'Reply','Exit 0');
INSERT INTO passages VALUES(14,'635d6c2d',0,3,1798894892,'!',replace('echo bang-$((6 * 7))\nbang-42','\n',char(10)));
INSERT INTO passages VALUES(15,'670ecfb5',0,0,1798894892,'You','please-ask');
INSERT INTO passages VALUES(16,'9d990481',0,0,1798894892,'You','hello');
INSERT INTO passages VALUES(17,'9d990481',0,1,1798894892,'Reply','Fine');
INSERT INTO passages VALUES(18,'2634834e',0,0,1798894892,'You','needle');
INSERT INTO passages VALUES(19,'2634834e',0,1,1798894892,'Reply','Fine');
INSERT INTO passages VALUES(20,'635d6c2d',0,4,1798894892,'You','remembered');
INSERT INTO passages VALUES(21,'635d6c2d',0,5,1798894892,'Reply','Fine');
PRAGMA writable_schema=ON;
INSERT INTO sqlite_schema(type,name,tbl_name,rootpage,sql)VALUES('table','search','search',0,'CREATE VIRTUAL TABLE search USING fts5(
    words, content = '''', contentless_delete = 1, prefix = ''2 3'', tokenize = ''unicode61 remove_diacritics 2''
)');
CREATE TABLE IF NOT EXISTS 'search_data'(id INTEGER PRIMARY KEY, block BLOB);
INSERT INTO search_data VALUES(1,X'1546');
INSERT INTO search_data VALUES(10,X'00000000ff000001020413000411010101100000120101011111000001020101121200000103010113130000010000');
INSERT INTO search_data VALUES(137438953473,X'0000001e053066696e65130202000331666913020200043266696e130202040908');
INSERT INTO search_data VALUES(274877906945,X'000000240b3072656d656d6265726564140202000331726514020200043272656d140202040f08');
INSERT INTO search_data VALUES(412316860417,X'0000001e053066696e65150202000331666915020200043266696e150202040908');
INSERT INTO search_data VALUES(2336462209025,X'000003e00230300d020301013103020a02020701023432050209090207010136030207020204090204010137030208020205090205010139030210020130030211010361736b0f0203010462616e670e0403050105636172727908020201046563686f03020502020209020202037869740d0202010466696e6509020203020205020202086f72676f7474656e01020202047265736803020e01096772656574696e67730b0202010568656c6c6f10020202036f6d6506020801066c6576666a6206020701066e6565646c6512020203017703020c0304020a01046f6265790a020302016b02020202016e080203020e72646572313336303736363538340a02040106706c656173650a020205020202086f6e646572696e67030203010202010372616e030206020403070202756e03020401047369746506020902046c65657003020902020603026f7703020f01057468696e6b03020202026d700602050202787403020d0304030a010576636f64650602060102773007020202013107020302013207020402013307020502013407020602013507020702013607020802013707020902013807020a02047269746503020b03036f7465060204000331343205020909020701023930030211010261730f0203010262610e04030501026361080202010265630302050202020902020201780d02020102666909020203020205020202016f01020202017203020e010267720b02020102686510020202016f06020801026c6506020701026e6503020c0304020a0c020201026f620a020302016b02020202016e0802030201720a02040102706c0a020205020202016f03020301020201027261030206020403070201750302040102736906020902016c030409080202060102746803020202016d06020502017803020d0304030a010276630602060102773007020202013107020302013207020402013307020502013407020602013507020702013607020802013707020902013807020a02017203020b03020400043261736b0f0203010362616e0e04030501036361720802020103656368030205020202090202020278690d0202010366696e09020203020205020202026f720102020202726503020e01036772650b0202010368656c10020202026f6d06020801036c657606020701036e656512020203017703020c0304020a01036f62650a0203020272640a02040103706c650a020205020202026f6e030203010202010372616e030206020403070202756e030204010373697406020902026c6503020902020603016f03020f010374686903020202026d700602050202787403020d0304030a010376636f060206010377726903020b03016f0602040406090a0c0c0606080a0a0f080f0d090e0a080b0b0a090606130e100c07090c070a070b0a07060606060606060609080b070708070d060d0606070706070e070606060a090b06070a07060a07070606060606060606090909080e070e070708080708080a08070b0a0c07080a0608070b0808');
CREATE TABLE IF NOT EXISTS 'search_idx'(segid, term, pgno, PRIMARY KEY(segid, term)) WITHOUT ROWID;
INSERT INTO search_idx VALUES(1,X'',2);
INSERT INTO search_idx VALUES(2,X'',2);
INSERT INTO search_idx VALUES(3,X'',2);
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
INSERT INTO search_docsize VALUES(20,X'01',18);
INSERT INTO search_docsize VALUES(21,X'01',19);
CREATE TABLE IF NOT EXISTS 'search_config'(k PRIMARY KEY, v) WITHOUT ROWID;
INSERT INTO search_config VALUES('version',4);
CREATE TABLE receipts (
    at    INTEGER NOT NULL DEFAULT (unixepoch()),
    key   TEXT NOT NULL,
    reply TEXT NOT NULL
) STRICT;
INSERT INTO receipts VALUES(1798894889,'/eaae366fd49dca5a4dc00d01ade4bd9f','{"id":"bf306b0a","address":"bf306b0a","title":"Own","project":"site","folder":"{SCRATCH}/home/site","branch":null,"agent":"vcode","model":null,"effort":null,"mode":"full","face":"transcript","asleep":false,"usage":{"context_tokens":null,"context_window":null,"input_tokens":null,"output_tokens":null,"cost_usd":null},"status":"idle","box":"vm","unread":false,"queued":0,"background":0,"opened_by":null}');
INSERT INTO receipts VALUES(1798894889,'/c318f0a1d080809acf4a87590f85bbc7','{}');
INSERT INTO receipts VALUES(1798894889,'/a7d195563acd65af5258b819a993f5b6','{}');
INSERT INTO receipts VALUES(1798894889,'/4c9caa3a6b087f8bf8849419217fcf57','{}');
INSERT INTO receipts VALUES(1798894891,'/3d905b8ab0df9aa0be2a9754e389ac62','{}');
INSERT INTO receipts VALUES(1798894891,'/adc11ec046c7a02b7f4b0a387c7efcf6','{"id":"635d6c2d","address":"635d6c2d","title":"Work","project":"site","folder":"{SCRATCH}/home/site","branch":null,"agent":"claude","model":null,"effort":null,"mode":"full","face":"transcript","asleep":false,"usage":{"context_tokens":null,"context_window":null,"input_tokens":null,"output_tokens":null,"cost_usd":null},"status":"idle","box":"vm","unread":false,"queued":0,"background":0,"opened_by":null}');
INSERT INTO receipts VALUES(1798894891,'/553e986fcbc76a1da805082c03e7cb19','{}');
INSERT INTO receipts VALUES(1798894891,'635d6c2d/c5ad79451038f70fc1eafc96c65c0236','[{"text":"Survive","state":"waiting","note":null}]');
INSERT INTO receipts VALUES(1798894891,'635d6c2d/ba54189e933af2427a0542dcaa33bd52','{}');
INSERT INTO receipts VALUES(1798894892,'/77a7afcf7f7d5550ed1c6c3f2dadb578','{}');
INSERT INTO receipts VALUES(1798894892,'/e7ed5d2a3394fd5ca5383452dcf2ec64','{"id":"670ecfb5","address":"670ecfb5","title":"Cut","project":"site","folder":"{SCRATCH}/home/site","branch":null,"agent":"claude","model":null,"effort":null,"mode":"ask","face":"transcript","asleep":false,"usage":{"context_tokens":null,"context_window":null,"input_tokens":null,"output_tokens":null,"cost_usd":null},"status":"working","box":"vm","unread":false,"queued":1,"background":0,"opened_by":null}');
INSERT INTO receipts VALUES(1798894892,'/d31a34542b54911ad0190f6a09097cd4','{}');
INSERT INTO receipts VALUES(1798894892,'/8adeac10110c0dade9a46fb4c50a0da5','{"id":"2634834e","address":"2634834e","title":"Closed","project":"site","folder":"{SCRATCH}/home/site","branch":null,"agent":"claude","model":null,"effort":null,"mode":"ask","face":"transcript","asleep":false,"usage":{"context_tokens":null,"context_window":null,"input_tokens":null,"output_tokens":null,"cost_usd":null},"status":"working","box":"vm","unread":false,"queued":1,"background":0,"opened_by":null}');
INSERT INTO receipts VALUES(1798894892,'/00f49d26dad828412540f61c96f8ca97','{}');
INSERT INTO receipts VALUES(1798894892,'/1f8d17df564ef42ebc19ce56e60238d1','{"id":"7c810d54","address":"7c810d54","title":"Shell","project":"site","folder":"{SCRATCH}/home/site","branch":null,"agent":"shell","model":null,"effort":null,"mode":null,"face":null,"asleep":false,"usage":{"context_tokens":null,"context_window":null,"input_tokens":null,"output_tokens":null,"cost_usd":null},"status":"idle","box":"vm","unread":false,"queued":0,"background":0,"opened_by":null}');
INSERT INTO receipts VALUES(1798894892,'/2b4ce08ec63bf85df7b2187453e04b52','{"id":"cd96c47d","address":"cd96c47d","title":"Agent Commander","project":"","folder":"{SCRATCH}/home/.vcode/commander","branch":null,"agent":"claude","model":null,"effort":null,"mode":"ask","face":"transcript","asleep":false,"usage":{"context_tokens":null,"context_window":null,"input_tokens":null,"output_tokens":null,"cost_usd":null},"status":"idle","box":"vm","unread":false,"queued":0,"background":0,"opened_by":null}');
INSERT INTO receipts VALUES(1798894892,'/759a9809233b37918fbf62aeedea8761','{"project":"site","panes":[{"tab":"635d6c2d","title":"Work","focused":true}],"zoomed":false,"commander_open":false}');
INSERT INTO receipts VALUES(1798894892,'/6e6f438566cd5afbb1c337b639323dd6','{"project":"site","panes":[{"tab":"635d6c2d","title":"Work","focused":false},{"tab":"7c810d54","title":"Shell","focused":true}],"zoomed":false,"commander_open":false}');
INSERT INTO receipts VALUES(1798894892,'/b7e09a31f52f23ba874e457f5c97b4bd','{"project":"site","panes":[{"tab":"635d6c2d","title":"Work","focused":true},{"tab":"7c810d54","title":"Shell","focused":false}],"zoomed":false,"commander_open":false}');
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

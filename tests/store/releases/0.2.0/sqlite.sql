BEGIN TRANSACTION;
CREATE TABLE account (
	name VARCHAR NOT NULL, 
	portfolio VARCHAR NOT NULL, 
	active BOOLEAN NOT NULL, 
	valued_on DATE, 
	value FLOAT, 
	drift FLOAT, 
	off_since DATE, 
	confirmed_on DATE, 
	problem VARCHAR, 
	refused_on DATE, 
	refusal VARCHAR, 
	priced JSON NOT NULL, 
	PRIMARY KEY (name), 
	FOREIGN KEY(portfolio) REFERENCES portfolio (name)
);
INSERT INTO "account" VALUES('savings','funds',1,'2023-02-09',22129.5,3.34530829887706437908e-01,'2023-02-03','2023-02-03',NULL,NULL,NULL,'{"tickers": [], "currencies": []}');
INSERT INTO "account" VALUES('core','core',1,'2023-02-09',4998.1,4.79851064200516597146e-01,'2023-02-07','2023-02-07',NULL,NULL,NULL,'{"tickers": [], "currencies": []}');
CREATE TABLE account_checkpoint (
	account VARCHAR NOT NULL, 
	content VARCHAR NOT NULL, 
	PRIMARY KEY (account), 
	FOREIGN KEY(account) REFERENCES account (name)
);
INSERT INTO "account_checkpoint" VALUES('savings','{"last_entry":25,"entries":[{"day":"2023-02-03","kind":"deposit","shares":{},"cash":{"":"20000"},"key":"","note":"","detail":{"by_hand":true},"derived":false,"reverses":null,"id":1},{"day":"2023-02-03","kind":"orders","shares":{},"cash":{},"key":"4a058c2c569c719cbea29deb3498037f","note":"2 orders for decision 3","detail":{"closes":{"A":95.59,"C":84.79},"priced_on":{},"revision":2,"orders":{"ticker":["A","C"],"side":["buy","buy"],"shares":[125,94],"price":[95.59,84.79],"currency":[null,null],"action":["buy","buy"],"aim":[125.0,94.0]},"decision_id":3,"for":"2023-02-06","base_fees":2.0,"flows":["deposit"],"replaces":null},"derived":false,"reverses":null,"id":2}],"tickers":["A","C"],"currencies":[],"prices":"9ad7cb5d445a2995280fdeccb83214e9","books":{"day":"2023-02-07","opened_on":"2023-02-03","read":["A","C"],"read_from":"2023-02-03","shares":{"A":"50","C":"30"},"cash":{"":"14806"},"since_import":{},"recounts":{},"unpriced":[],"uncounted":0.0,"dividends":[],"units":{"A":[1.0,"2023-02-06"],"C":[1.0,"2023-02-06"]},"last_import":null,"last_reconciliation":{"differences":[],"traded":{},"paid":{},"handed_out":{},"transferred":{},"rest":{},"rest_is_small":true,"unpaid":0},"withdrawals":[],"orders":{"open":{"2":[]},"last":2,"answered":true,"flows":["deposit"]},"record":{"values":[20000.0,19998.0],"flows":{"0":20000.0,"2":2109.0},"trading":{"1":-2.0},"owed":{},"held":{"A":50.0,"C":30.0},"cash":{"":14806.0}}}}');
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0017');
CREATE TABLE bar (
	instrument_id INTEGER NOT NULL, 
	day DATE NOT NULL, 
	revision_id INTEGER NOT NULL, 
	total_return DOUBLE, 
	close DOUBLE, 
	volume DOUBLE, 
	split DOUBLE, 
	PRIMARY KEY (instrument_id, day, revision_id)
)
 WITHOUT ROWID

;
INSERT INTO "bar" VALUES(1,'2023-01-03',1,NULL,90.44,NULL,NULL);
INSERT INTO "bar" VALUES(1,'2023-01-04',1,0.0095090667846085,91.3,NULL,NULL);
INSERT INTO "bar" VALUES(1,'2023-01-05',1,-1.99342825848849436454e-02,89.48,NULL,NULL);
INSERT INTO "bar" VALUES(1,'2023-01-06',1,2.9503799731783741933e-02,92.12,NULL,NULL);
INSERT INTO "bar" VALUES(1,'2023-01-09',1,-5.42770299609207640401e-03,91.62,NULL,NULL);
INSERT INTO "bar" VALUES(1,'2023-01-10',1,3.15433311504038638162e-02,94.51,NULL,NULL);
INSERT INTO "bar" VALUES(1,'2023-01-11',1,-2.43360490953337116337e-03,94.28,NULL,NULL);
INSERT INTO "bar" VALUES(1,'2023-01-12',1,-5.30335171828599793997e-03,93.78,NULL,NULL);
INSERT INTO "bar" VALUES(1,'2023-01-13',1,0.00597142247814042,94.34,NULL,NULL);
INSERT INTO "bar" VALUES(1,'2023-01-17',1,-1.80199279202886142314e-03,94.17,NULL,NULL);
INSERT INTO "bar" VALUES(1,'2023-01-18',1,7.4333651906122177877e-04,94.24,NULL,NULL);
INSERT INTO "bar" VALUES(1,'2023-01-19',1,8.27674023769109368231e-03,95.02,NULL,NULL);
INSERT INTO "bar" VALUES(1,'2023-01-20',1,4.52536308145656818169e-03,95.45,NULL,NULL);
INSERT INTO "bar" VALUES(1,'2023-01-23',1,1.80199057097956139017e-02,97.17,NULL,NULL);
INSERT INTO "bar" VALUES(1,'2023-01-24',1,1.1011629103632847304e-02,98.24,NULL,NULL);
INSERT INTO "bar" VALUES(1,'2023-01-25',1,-1.58794788273614040363e-02,96.68,NULL,NULL);
INSERT INTO "bar" VALUES(1,'2023-01-26',1,-8.37815473727765436251e-03,95.87,NULL,NULL);
INSERT INTO "bar" VALUES(1,'2023-01-27',1,-6.25847501825371743677e-04,95.81,NULL,NULL);
INSERT INTO "bar" VALUES(1,'2023-01-30',1,-2.08746477403098928959e-04,95.79,NULL,NULL);
INSERT INTO "bar" VALUES(1,'2023-01-31',1,2.29669067752369393531e-03,96.01,NULL,NULL);
INSERT INTO "bar" VALUES(1,'2023-02-01',1,4.68701176960717447173e-03,96.46,NULL,NULL);
INSERT INTO "bar" VALUES(1,'2023-02-02',1,-2.0319303338171224027e-02,94.5,NULL,NULL);
INSERT INTO "bar" VALUES(1,'2023-02-03',1,1.15343915343915082161e-02,95.59,NULL,NULL);
INSERT INTO "bar" VALUES(1,'2023-02-06',3,-5.96296683753538836469e-03,95.02,NULL,NULL);
INSERT INTO "bar" VALUES(1,'2023-02-07',4,-1.84171753315091057956e-02,93.27,NULL,NULL);
INSERT INTO "bar" VALUES(1,'2023-02-08',6,1.11504235016619546172e-02,94.31,NULL,NULL);
INSERT INTO "bar" VALUES(1,'2023-02-09',6,-6.1499310783585947604e-03,93.73,NULL,NULL);
INSERT INTO "bar" VALUES(2,'2023-01-03',1,NULL,71.89,NULL,NULL);
INSERT INTO "bar" VALUES(2,'2023-01-04',1,4.17304214772595827298e-04,71.92,NULL,NULL);
INSERT INTO "bar" VALUES(2,'2023-01-05',1,5.4226918798665479926e-03,72.31,NULL,NULL);
INSERT INTO "bar" VALUES(2,'2023-01-06',1,4.8402710551789240867e-03,72.66,NULL,NULL);
INSERT INTO "bar" VALUES(2,'2023-01-09',1,0.00977153867327285,73.37,NULL,NULL);
INSERT INTO "bar" VALUES(2,'2023-01-10',1,-5.04293307891512387897e-03,73.0,NULL,NULL);
INSERT INTO "bar" VALUES(2,'2023-01-11',1,1.191780821917820532e-02,73.87,NULL,NULL);
INSERT INTO "bar" VALUES(2,'2023-01-12',1,-0.00622715581426847,73.41,NULL,NULL);
INSERT INTO "bar" VALUES(2,'2023-01-13',1,3.81419425146445334462e-03,73.69,NULL,NULL);
INSERT INTO "bar" VALUES(2,'2023-01-17',1,6.64947754105038590921e-03,74.18,NULL,NULL);
INSERT INTO "bar" VALUES(2,'2023-01-18',1,-1.88730115934210296302e-03,74.04,NULL,NULL);
INSERT INTO "bar" VALUES(2,'2023-01-19',1,7.42841707185304400695e-03,74.59,NULL,NULL);
INSERT INTO "bar" VALUES(2,'2023-01-20',1,-8.04397372301979274311e-04,74.53,NULL,NULL);
INSERT INTO "bar" VALUES(2,'2023-01-23',1,9.92888769622957134686e-03,75.27,NULL,NULL);
INSERT INTO "bar" VALUES(2,'2023-01-24',1,0.0,75.27,NULL,NULL);
INSERT INTO "bar" VALUES(2,'2023-01-25',1,-1.99282582702264843277e-03,75.12,NULL,NULL);
INSERT INTO "bar" VALUES(2,'2023-01-26',1,-1.33120340788084323691e-03,75.02,NULL,NULL);
INSERT INTO "bar" VALUES(2,'2023-01-27',1,5.19861370301244463121e-03,75.41,NULL,NULL);
INSERT INTO "bar" VALUES(2,'2023-01-30',1,-1.69738761437475682569e-02,74.13,NULL,NULL);
INSERT INTO "bar" VALUES(2,'2023-01-31',1,-9.17307432888159191008e-03,73.45,NULL,NULL);
INSERT INTO "bar" VALUES(2,'2023-02-01',1,2.31449965963248516231e-03,73.62,NULL,NULL);
INSERT INTO "bar" VALUES(2,'2023-02-02',1,-7.06329801684335567557e-03,73.1,NULL,NULL);
INSERT INTO "bar" VALUES(2,'2023-02-03',1,1.10807113543092139451e-02,73.91,NULL,NULL);
INSERT INTO "bar" VALUES(2,'2023-02-06',5,-1.02827763496142754462e-02,73.15,NULL,NULL);
INSERT INTO "bar" VALUES(2,'2023-02-07',5,1.16199589883798637401e-02,74.0,NULL,NULL);
INSERT INTO "bar" VALUES(2,'2023-02-08',6,1.04054054054052436129e-02,74.77,NULL,NULL);
INSERT INTO "bar" VALUES(2,'2023-02-09',6,-3.20984352012831930522e-03,74.53,NULL,NULL);
INSERT INTO "bar" VALUES(3,'2023-01-03',1,NULL,78.02,NULL,NULL);
INSERT INTO "bar" VALUES(3,'2023-01-04',1,2.46090745962574963812e-02,79.94,NULL,NULL);
INSERT INTO "bar" VALUES(3,'2023-01-05',1,-1.77633224918689602844e-02,78.52,NULL,NULL);
INSERT INTO "bar" VALUES(3,'2023-01-06',1,2.61079979623024538426e-02,80.57,NULL,NULL);
INSERT INTO "bar" VALUES(3,'2023-01-09',1,-0.00384758595010537,80.26,NULL,NULL);
INSERT INTO "bar" VALUES(3,'2023-01-10',1,1.08397707450784697158e-02,81.13,NULL,NULL);
INSERT INTO "bar" VALUES(3,'2023-01-11',1,8.50486872919997693998e-03,81.82,NULL,NULL);
INSERT INTO "bar" VALUES(3,'2023-01-12',1,-8.7998044487900273225e-03,81.1,NULL,NULL);
INSERT INTO "bar" VALUES(3,'2023-01-13',1,5.05548705302105716441e-03,81.51,NULL,NULL);
INSERT INTO "bar" VALUES(3,'2023-01-17',1,-0.0170531223162802,80.12,NULL,NULL);
INSERT INTO "bar" VALUES(3,'2023-01-18',1,-1.37294058911630045827e-03,80.01,NULL,NULL);
INSERT INTO "bar" VALUES(3,'2023-01-19',1,1.87476565429300912057e-03,80.16,NULL,NULL);
INSERT INTO "bar" VALUES(3,'2023-01-20',1,-2.90668662674650191135e-02,77.83,NULL,NULL);
INSERT INTO "bar" VALUES(3,'2023-01-23',1,3.4562508030322458552e-02,80.52,NULL,NULL);
INSERT INTO "bar" VALUES(3,'2023-01-24',1,-1.61450571286636535006e-02,79.22,NULL,NULL);
INSERT INTO "bar" VALUES(3,'2023-01-25',1,-4.41807624337275939296e-03,78.87,NULL,NULL);
INSERT INTO "bar" VALUES(3,'2023-01-26',1,8.24140991505006859085e-03,79.52,NULL,NULL);
INSERT INTO "bar" VALUES(3,'2023-01-27',1,-1.5593561368209218898e-02,78.28,NULL,NULL);
INSERT INTO "bar" VALUES(3,'2023-01-30',1,4.85436893203883279568e-03,78.66,NULL,NULL);
INSERT INTO "bar" VALUES(3,'2023-01-31',1,1.86880244088480917952e-02,80.13,NULL,NULL);
INSERT INTO "bar" VALUES(3,'2023-02-01',1,1.95931611131912042367e-02,81.7,NULL,NULL);
INSERT INTO "bar" VALUES(3,'2023-02-02',1,6.11995104039175785715e-03,82.2,NULL,NULL);
INSERT INTO "bar" VALUES(3,'2023-02-03',1,3.15085158150851807334e-02,84.79,NULL,NULL);
INSERT INTO "bar" VALUES(3,'2023-02-06',3,2.476707158862945235e-03,85.0,NULL,NULL);
INSERT INTO "bar" VALUES(3,'2023-02-07',4,2.01176470588233513581e-02,86.71,NULL,NULL);
INSERT INTO "bar" VALUES(3,'2023-02-08',6,3.45980855725991354177e-03,87.01,NULL,NULL);
INSERT INTO "bar" VALUES(3,'2023-02-09',6,1.02287093437536391604e-02,87.9,NULL,NULL);
INSERT INTO "bar" VALUES(4,'2023-01-03',1,NULL,88.1,NULL,NULL);
INSERT INTO "bar" VALUES(4,'2023-01-04',1,8.96708286038605528744e-03,88.89,NULL,NULL);
INSERT INTO "bar" VALUES(4,'2023-01-05',1,-2.81246484418939957095e-03,88.64,NULL,NULL);
INSERT INTO "bar" VALUES(4,'2023-01-06',1,2.01940433212997039191e-02,90.43,NULL,NULL);
INSERT INTO "bar" VALUES(4,'2023-01-09',1,-1.27170186884884017786e-02,89.28,NULL,NULL);
INSERT INTO "bar" VALUES(4,'2023-01-10',1,-1.14247311827956332663e-02,88.26,NULL,NULL);
INSERT INTO "bar" VALUES(4,'2023-01-11',1,1.13301608882787618881e-04,88.27,NULL,NULL);
INSERT INTO "bar" VALUES(4,'2023-01-12',1,5.77772742721194276782e-03,88.78,NULL,NULL);
INSERT INTO "bar" VALUES(4,'2023-01-13',1,-6.19508898400533691841e-03,88.23,NULL,NULL);
INSERT INTO "bar" VALUES(4,'2023-01-17',1,-1.28074351127734908928e-02,87.1,NULL,NULL);
INSERT INTO "bar" VALUES(4,'2023-01-18',1,1.72215843857634887115e-02,88.6,NULL,NULL);
INSERT INTO "bar" VALUES(4,'2023-01-19',1,-3.60045146726861720054e-02,85.41,NULL,NULL);
INSERT INTO "bar" VALUES(4,'2023-01-20',1,-4.91745697225154376752e-03,84.99,NULL,NULL);
INSERT INTO "bar" VALUES(4,'2023-01-23',1,-1.8825744205199779202e-03,84.83,NULL,NULL);
INSERT INTO "bar" VALUES(4,'2023-01-24',1,-3.77225038311912452826e-03,84.51,NULL,NULL);
INSERT INTO "bar" VALUES(4,'2023-01-25',1,3.54987575434950741737e-04,84.54,NULL,NULL);
INSERT INTO "bar" VALUES(4,'2023-01-26',1,-3.54861603974465644739e-04,84.51,NULL,NULL);
INSERT INTO "bar" VALUES(4,'2023-01-27',1,1.31345402910898467752e-02,85.62,NULL,NULL);
INSERT INTO "bar" VALUES(4,'2023-01-30',1,-8.05886475122630230316e-03,84.93,NULL,NULL);
INSERT INTO "bar" VALUES(4,'2023-01-31',1,-2.47262451430596552626e-03,84.72,NULL,NULL);
INSERT INTO "bar" VALUES(4,'2023-02-01',1,8.14447592067990555619e-03,85.41,NULL,NULL);
INSERT INTO "bar" VALUES(4,'2023-02-02',1,-2.34164617726261292673e-02,83.41,NULL,NULL);
INSERT INTO "bar" VALUES(4,'2023-02-03',1,2.91331974583384223365e-02,85.84,NULL,NULL);
INSERT INTO "bar" VALUES(4,'2023-02-06',5,-2.03867660764212033086e-02,84.09,NULL,NULL);
INSERT INTO "bar" VALUES(4,'2023-02-07',5,-4.75680818171064778709e-04,84.05,NULL,NULL);
INSERT INTO "bar" VALUES(4,'2023-02-08',6,3.68828078524696678641e-03,84.36,NULL,NULL);
INSERT INTO "bar" VALUES(4,'2023-02-09',6,-5.92697961118937577396e-04,84.31,NULL,NULL);
INSERT INTO "bar" VALUES(5,'2023-01-03',1,NULL,54.18,NULL,NULL);
INSERT INTO "bar" VALUES(5,'2023-01-04',1,-1.25507567368032812993e-02,53.5,NULL,NULL);
INSERT INTO "bar" VALUES(5,'2023-01-05',1,-1.55140186915887490215e-02,52.67,NULL,NULL);
INSERT INTO "bar" VALUES(5,'2023-01-06',1,3.98708942472003613488e-03,52.88,NULL,NULL);
INSERT INTO "bar" VALUES(5,'2023-01-09',1,1.17246596066564734428e-02,53.5,NULL,NULL);
INSERT INTO "bar" VALUES(5,'2023-01-10',1,0.00785046728971972,53.92,NULL,NULL);
INSERT INTO "bar" VALUES(5,'2023-01-11',1,5.93471810089019058409e-03,54.24,NULL,NULL);
INSERT INTO "bar" VALUES(5,'2023-01-12',1,-7.927728613569273719e-03,53.81,NULL,NULL);
INSERT INTO "bar" VALUES(5,'2023-01-13',1,-1.11503438022675371854e-03,53.75,NULL,NULL);
INSERT INTO "bar" VALUES(5,'2023-01-17',1,-1.52558139534884062982e-02,52.93,NULL,NULL);
INSERT INTO "bar" VALUES(5,'2023-01-18',1,1.51143019081811935677e-03,53.01,NULL,NULL);
INSERT INTO "bar" VALUES(5,'2023-01-19',1,-1.37709866063006058922e-02,52.28,NULL,NULL);
INSERT INTO "bar" VALUES(5,'2023-01-20',1,-3.06044376434583265123e-02,50.68,NULL,NULL);
INSERT INTO "bar" VALUES(5,'2023-01-23',1,-2.09155485398579976674e-02,49.62,NULL,NULL);
INSERT INTO "bar" VALUES(5,'2023-01-24',1,-8.86739218057230882408e-03,49.18,NULL,NULL);
INSERT INTO "bar" VALUES(5,'2023-01-25',1,4.67669784465218896229e-03,49.41,NULL,NULL);
INSERT INTO "bar" VALUES(5,'2023-01-26',1,-3.44059906901428291803e-03,49.24,NULL,NULL);
INSERT INTO "bar" VALUES(5,'2023-01-27',1,-4.06173842404600193844e-04,49.22,NULL,NULL);
INSERT INTO "bar" VALUES(5,'2023-01-30',1,-0.0329134498171475,47.6,NULL,NULL);
INSERT INTO "bar" VALUES(5,'2023-01-31',1,-2.01680672268907956734e-02,46.64,NULL,NULL);
CREATE TABLE bar_pack (
	id INTEGER NOT NULL, 
	shelf INTEGER NOT NULL, 
	revision_id INTEGER NOT NULL, 
	first_day DATE NOT NULL, 
	last_day DATE NOT NULL, 
	facts VARCHAR NOT NULL, 
	bars BLOB NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "bar_pack" VALUES(1,0,1,'2023-01-03','2023-02-03','total_return close',X'01000000A04B0000000000000000F87F5C8FC2F5289C564001000000A14B000000CED7567D79833F3333333333D3564001000000A24B000080D0150FA76994BF1F85EB51B85E564001000000A34B0000C0AED27B3E369E3F48E17A14AE07574001000000A64B00000016C5ED5B3B76BF48E17A14AEE7564001000000A74B0000E050658F7226A03F713D0AD7A3A0574001000000A84B0000003BEEAFA3EF63BF52B81E85EB91574001000000A94B0000800F07A3F7B875BF52B81E85EB71574001000000AA4B0000004111847D75783FF6285C8FC295574001000000AE4B0000004600071B865DBF7B14AE47E18A574001000000AF4B0000007807058F5B483F8FC2F5285C8F574001000000B04B000000621B4565F3803FE17A14AE47C1574001000000B14B00000084FFE62F89723FCDCCCCCCCCDC574001000000B44B0000C063CD66CF73923F7B14AE47E14A584001000000B54B0000809B01D7438D863F8FC2F5285C8F584001000000B64B0000A0D3F6C8B54290BFEC51B81E852B584001000000B74B0000008CC7E4902881BF48E17A14AEF7574001000000B84B0000005CBC46FD8144BFA4703D0AD7F3574001000000BB4B000000F052965E5C2BBFC3F5285C8FF2574001000000BC4B000000F22A6B82D0623F713D0AD7A300584001000000BD4B0000004C4324B032733F3D0AD7A3701D584001000000BE4B00000082425D95CE94BF0000000000A0574001000000BF4B000080135BD3579F873FF6285C8FC2E5574002000000A04B0000000000000000F87F295C8FC2F5F8514002000000A14B0000006076F433593B3F7B14AE47E1FA514002000000A24B000000287CC41A36763FA4703D0AD713524002000000A34B0000001C2C5E64D3733F0AD7A3703D2A524002000000A64B0000003644B81903843F48E17A14AE57524002000000A74B000080D0650AE6A774BF000000000040524002000000A84B000000BA54245D68883F48E17A14AE77524002000000A94B0000802D1C69A58179BF0AD7A3703D5A524002000000AA4B0000009C42F2F13E6F3F5C8FC2F5286C524002000000AE4B0000005330897B3C7B3FEC51B81E858B524002000000AF4B000000F47330EAEB5EBFC3F5285C8F82524002000000B04B0000008E2786426D7E3FF6285C8FC2A5524002000000B14B000000681934C65B4ABF52B81E85EBA1524002000000B44B0000801787BF9855843FE17A14AE47D1524002000000B54B00000000000000000000E17A14AE47D1524002000000B64B000000331E38425360BF48E17A14AEC7524002000000B74B0000009A79C678CF55BFE17A14AE47C1524002000000B84B000000726C3D244B753F0AD7A3703DDA524002000000BB4B0000A0EBB18B996191BFB81E85EB5188524002000000BC4B00008078F83155C982BFCDCCCCCCCC5C524002000000BD4B000000FC078BDBF5623F48E17A14AE67524002000000BE4B00008076BF9F67EE7CBF666666666646524002000000BF4B000080BD10E77BB1863F0AD7A3703D7A524003000000A04B0000000000000000F87FE17A14AE4781534003000000A14B000080914D0A1F33993F5C8FC2F528FC534003000000A24B0000C0FAAE648C3092BFE17A14AE47A1534003000000A34B0000C003A6150EBC9A3F14AE47E17A24544003000000A64B0000004560FAF8846FBF713D0AD7A310544003000000A74B0000801EC5662933863FB81E85EB5148544003000000A84B000000B66328006B813F14AE47E17A74544003000000A94B000000CC8CC2A10582BF666666666646544003000000AA4B000000E2EDF80FB5743F713D0AD7A360544003000000AE4B0000C08B92AA5F7691BF48E17A14AE07544003000000AF4B000000A87EBB877E56BF713D0AD7A300544003000000B04B00000004104B56B75E3F0AD7A3703D0A544003000000B14B0000E0591060B4C39DBF85EB51B81E75534003000000B44B0000C0E150532DB2A13FE17A14AE4721544003000000B54B0000404B7071548890BFAE47E17A14CE534003000000B64B000000D49F4FB01872BF48E17A14AEB7534003000000B74B000080ED7650DFE0803FE17A14AE47E1534003000000B84B00000047D66084EF8FBF52B81E85EB91534003000000BB4B000000A9E4BC2CE2733F0AD7A3703DAA534003000000BC4B0000C0C2A616F422933FB81E85EB5108544003000000BD4B0000805ED3C83A10943FCDCCCCCCCC6C544003000000BE4B0000004A25D93B11793FCDCCCCCCCC8C544003000000BF4B0000E04CF159E221A03FC3F5285C8F32554004000000A04B0000000000000000F87F666666666606564004000000A14B000080CD017D555D823F295C8FC2F538564004000000A24B000000B8DC902A0A67BF295C8FC2F528564004000000A34B000040538E4EBFAD943FEC51B81E859B564004000000A64B0000001AF55A610B8ABF52B81E85EB51564004000000A74B000040975D76D96587BF713D0AD7A310564004000000A84B00000040A6D18AB31D3FE17A14AE4711564004000000A94B0000007085E562AA773F52B81E85EB31564004000000AA4B000080555089056079BF1F85EB51B80E564004000000AE4B000040D9A3D7C83A8ABF6666666666C6554004000000AF4B0000807DE3F688A2913F666666666626564004000000B04B0000A0190E0A2F6FA2BF0AD7A3703D5A554004000000B14B0000804201CE532474BF8FC2F5285C3F554004000000B44B000000FC60E416D85EBF85EB51B81E35554004000000B54B000000E7E380FBE66EBF713D0AD7A320554004000000B64B00000020E806B443373FC3F5285C8F22554004000000B74B00000038D2FB964137BF713D0AD7A320554004000000B84B0000805DFC2748E68A3F48E17A14AE67554004000000BB4B0000002E65842A8180BFEC51B81E853B554004000000BC4B0000004F932D784164BFAE47E17A142E554004000000BD4B0000006FC70D0DAE803F0AD7A3703D5A554004000000BE4B0000A07F01267CFA97BF0AD7A3703DDA544004000000BF4B000000F33EC917D59D3FF6285C8FC275554005000000A04B0000000000000000F87FD7A3703D0A174B4005000000A14B00008006CC0D36B489BF0000000000C04A4005000000A24B0000007D4757D0C58FBFF6285C8FC2554A4005000000A34B00000066F72AC454703F713D0AD7A3704A4005000000A64B000000E0892C1903883F0000000000C04A4005000000A74B0000002D24E2E713803FF6285C8FC2F54A4005000000A84B0000000678C2004F783F1F85EB51B81E4B4005000000A94B000080C603B9693C80BF48E17A14AEE74A4005000000AA4B0000007A9B0CCB4452BF0000000000E04A4005000000AE4B0000006208B0703E8FBFD7A3703D0A774A4005000000AF4B0000001458CF65C3583FE17A14AE47814A4005000000B04B0000C099DC88F6338CBFA4703D0AD7234A4005000000B14B0000A01C2A0BC5569FBFD7A3703D0A57494005000000B44B0000808CD3B3E26A95BF8FC2F5285CCF484005000000B54B0000C0B6543B112982BFD7A3703D0A97484005000000B64B000000A4BC84DF27733F14AE47E17AB4484005000000B74B000000B05C8F752F6CBF1F85EB51B89E484005000000B84B000000509F5E779E3ABF5C8FC2F5289C484005000000BB4B0000E059201D08DAA0BFCDCCCCCCCCCC474005000000BC4B000020F0A614F0A694BF52B81E85EB514740');
INSERT INTO "bar_pack" VALUES(2,0,3,'2023-02-06','2023-02-06','total_return close',X'01000000C24B0000009BDEB89F6C78BFE17A14AE47C1574003000000C24B00000082F807084A643F0000000000405540');
INSERT INTO "bar_pack" VALUES(3,0,4,'2023-02-07','2023-02-07','total_return close',X'01000000C34B00006022EFB6F3DB92BFE17A14AE4751574003000000C34B000000AEC270B899943F3D0AD7A370AD5540');
INSERT INTO "bar_pack" VALUES(4,0,5,'2023-02-06','2023-02-07','total_return close',X'02000000C24B000080C411E1220F85BF9A9999999949524002000000C34B00000008B07E34CC873F000000000080524004000000C24B0000001947B644E094BFF6285C8FC205554004000000C34B00000068B08E992C3FBF3333333333035540');
INSERT INTO "bar_pack" VALUES(5,0,6,'2023-02-08','2023-02-09','total_return close',X'01000000C44B000000A2358208D6863FA4703D0AD793574001000000C54B000000D2AA8DAB3079BF1F85EB51B86E574002000000C44B000000BB57DF6D4F853FE17A14AE47B1524002000000C54B0000001F379E874B6ABF52B81E85EBA1524003000000C44B000000C25293BE576C3F713D0AD7A3C0554003000000C54B000000C9E420CAF2843F9A99999999F9554004000000C44B000000383CABE2366E3FD7A3703D0A17554004000000C54B00000034012EE96B43BFA4703D0AD7135540');
CREATE TABLE borrowing_fee (
	portfolio VARCHAR NOT NULL, 
	day DATE NOT NULL, 
	bps JSON NOT NULL, 
	PRIMARY KEY (portfolio, day), 
	FOREIGN KEY(portfolio) REFERENCES portfolio (name)
);
INSERT INTO "borrowing_fee" VALUES('neutral','2023-02-06','{"A": 30.0, "B": 30.0, "C": 30.0, "D": 30.0, "E": 30.0}');
INSERT INTO "borrowing_fee" VALUES('neutral','2023-02-07','{"A": 30.0, "B": 450.0, "C": 30.0, "D": 30.0, "E": 30.0}');
CREATE TABLE comparison (
	id INTEGER NOT NULL, 
	portfolio VARCHAR NOT NULL, 
	first_day DATE NOT NULL, 
	last_day DATE NOT NULL, 
	verdict VARCHAR NOT NULL, 
	created_at DATETIME NOT NULL, measure VARCHAR DEFAULT 'realized_risk' NOT NULL, recommendation VARCHAR, beaten BOOLEAN, 
	PRIMARY KEY (id)
);
INSERT INTO "comparison" VALUES(1,'core','2023-01-26','2023-02-09','Under long_only, sample on 15 days realised the least risk, 79.21%, but fewer than 126 days are too few to tell its lead from noise.','2027-01-04 17:59:35.485755','realized_risk','Under long_only, fewer than 126 days are too few to recommend a change.',NULL);
CREATE TABLE "comparison_row" (
	comparison_id INTEGER NOT NULL, 
	mandate VARCHAR NOT NULL, 
	estimator VARCHAR NOT NULL, 
	window_days INTEGER NOT NULL, 
	rank INTEGER, 
	realized_risk FLOAT, 
	forecast_risk FLOAT, 
	turnover FLOAT, 
	annual_return FLOAT, 
	effective_positions FLOAT, 
	relative_reliability FLOAT, 
	gap_low FLOAT, 
	gap_high FLOAT, 
	waits INTEGER, 
	failure VARCHAR, 
	candidate VARCHAR NOT NULL, 
	objective VARCHAR, 
	is_current BOOLEAN, 
	recommended BOOLEAN, 
	set_aside VARCHAR, 
	measured FLOAT, 
	PRIMARY KEY (comparison_id, mandate, candidate), 
	FOREIGN KEY(comparison_id) REFERENCES comparison (id)
);
INSERT INTO "comparison_row" VALUES(1,'long_only','sample',15,1,7.92079651178558163948e-01,7.87103506678885206371e-02,8.31582506070845800527e-02,-9.90328494152595495414e-01,2.92521676388593343531e+00,9.36397539703819781209e-01,NULL,NULL,0,NULL,'sample on 15 days','min_variance',0,0,'',7.92079651178558163948e-01);
INSERT INTO "comparison_row" VALUES(1,'long_only','ledoit_wolf',15,2,9.48079720982441642718e-01,8.85836232302996268161e-02,1.02951076612701308832e-01,-9.94668290596041781981e-01,4.04350643091340078427e+00,9.32513564867419653126e-01,NULL,NULL,0,NULL,'ledoit_wolf on 15 days','min_variance',1,0,'',9.48079720982441642718e-01);
CREATE TABLE console_credential (
	digest VARCHAR NOT NULL, 
	kind VARCHAR NOT NULL, 
	user_name VARCHAR, 
	label VARCHAR NOT NULL, 
	created_at DATETIME NOT NULL, 
	expires_at DATETIME NOT NULL, 
	PRIMARY KEY (digest), 
	FOREIGN KEY(user_name) REFERENCES console_user (name)
);
INSERT INTO "console_credential" VALUES('60ae2b0ffa7d31eb77074c0fc8e2135a48b59ce91172a1bcc5980de6dec01bec','link','reader','','2027-01-04 17:59:35.663844','2027-01-05 17:59:35.663791');
CREATE TABLE console_user (
	name VARCHAR NOT NULL, 
	role VARCHAR NOT NULL, 
	password_hash VARCHAR, 
	created_at DATETIME NOT NULL, 
	PRIMARY KEY (name)
);
INSERT INTO "console_user" VALUES('reader','viewer',NULL,'2027-01-04 17:59:35.653158');
CREATE TABLE decision (
	id INTEGER NOT NULL, 
	portfolio VARCHAR NOT NULL, 
	as_of DATE NOT NULL, 
	triggered_by VARCHAR NOT NULL, 
	reason VARCHAR NOT NULL, 
	actor VARCHAR NOT NULL, 
	request_id VARCHAR, 
	created_at DATETIME NOT NULL, 
	code_version VARCHAR NOT NULL, 
	turnover FLOAT NOT NULL, 
	first_purchase BOOLEAN NOT NULL, 
	effective_positions FLOAT NOT NULL, 
	penalty_strength FLOAT, 
	excluded JSON NOT NULL, 
	kept JSON NOT NULL, 
	exits JSON NOT NULL, 
	notes JSON NOT NULL, 
	fallbacks JSON NOT NULL, 
	binding JSON NOT NULL, 
	breaches JSON NOT NULL, 
	settings JSON NOT NULL, 
	inputs JSON NOT NULL, 
	expires_after DATE, 
	status VARCHAR NOT NULL, 
	published_at DATETIME, 
	effective_on DATE, 
	frozen_at_execution JSON, doubts JSON DEFAULT '[]' NOT NULL, forecast_tracking_error FLOAT, active_share FLOAT, views JSON DEFAULT '[]' NOT NULL, forecast_risk FLOAT, predicted_risk FLOAT, beta FLOAT, expected_cost FLOAT, expected_costs JSON, 
	PRIMARY KEY (id), 
	FOREIGN KEY(portfolio) REFERENCES portfolio (name), 
	UNIQUE (request_id)
);
INSERT INTO "decision" VALUES(1,'core','2023-02-03','first','The portfolio had no targets.','scheduler',NULL,'2027-01-04 17:59:21.549134','0.2.0',0.5,1,3.72170643327592154392e+00,NULL,'{"E": "merged or written off"}','{}','{}','[]','[]','[]','[]','{"membership": null, "groups": null, "signals": null, "cost_bps": 5.0, "borrow_bps": 0.0, "shortable": null, "risk_free_rate": 0.0, "weights": null, "exposures": null, "market_caps": null, "factor_model": null, "benchmark": null, "views": null, "schedule": "weekly", "schedule_day": "last", "schedule_month": null, "execution_lag": 1, "drift_trigger": null, "risk_trigger": null, "cooldown_days": 5, "mandate": "long_only", "objective": "min_variance", "expected_returns": "historical", "constraints": [], "signal_kind": "return", "information_coefficient": 0.05, "market_risk_aversion": 2.5, "tau": 0.05, "penalty": null, "risk_aversion": 50.0, "risk_target": null, "risk_budgets": {}, "linkage": "ward", "confidence": 0.95, "max_weight": 0.5, "bounds": {}, "no_short": [], "max_position_volume_share": null, "max_trade_volume_share": null, "do_not_trade": [], "net_band": null, "beta_band": null, "group_bounds": {}, "linear_constraints": [], "group_neutral": false, "exposure_bounds": {}, "currency_bounds": {}, "max_active_weight": null, "active_group_bounds": {}, "max_tracking_error": null, "max_gross": null, "max_turnover": null, "max_holdings": null, "min_position": null, "ucits": false, "issuers": null, "max_cvar": null, "turnover_penalty": 0.0, "impact": 0.0, "capital": null, "weigh_costs": null, "holding_period": null, "estimator": {"name": "ledoit_wolf"}, "window": 15, "expanding": false, "min_history": null, "max_unpriced": 0.25, "most_liquid": null, "liquidity_window": 252, "signal_max_age": null, "benchmark_max_unpriced": 0.0, "bands": null, "base_currency": null}','{"source": "files", "price_set": "files of core", "calendar": "XNYS", "universe": ["A", "B", "C", "D", "E"], "others": [], "market": null, "first_day": "2022-03-28", "as_of": "2023-02-03", "revision": 1, "stated": [], "actions": [{"ticker": "E", "day": "2023-02-01", "kind": "write_off", "ratio": null, "cash": null, "into": null, "adjusted": null}], "odd_days": {}, "base_currency": null, "listings": {}, "late": [], "pairs": [], "cash_currencies": [], "rules": 4, "references": {}, "currency_exposure": {}, "exposures": [], "unwinding": {}, "outages": {"failed": {}, "unknown": {}, "objection": null}, "frozen": [], "code": [], "evidence": {"confirmed": [], "valued": [], "harmless": []}}','2023-02-08','superseded','2027-01-04 17:59:21.578007','2023-02-06',NULL,'[]',NULL,NULL,'[]',1.30295512920392514422e-01,1.12752296986360300845e-01,8.85225517977527243118e-01,0.0005,'{"spreads": 0.0005, "impact": 0.0, "borrowing": 0.0, "largest_volume_share": null, "holding_days": null}');
INSERT INTO "decision" VALUES(2,'neutral','2023-02-03','first','The portfolio had no targets.','scheduler',NULL,'2027-01-04 17:59:21.716003','0.2.0',1.69182214694133609134e-01,1,2.65763761063057124545e+00,NULL,'{"E": "merged or written off"}','{}','{}','["borrow_bps has no rate for A, C, D, so its default applies."]','[]','[]','[]','{"membership": null, "groups": null, "signals": null, "cost_bps": 5.0, "borrow_bps": {"encoding": "utf-8-sig", "separator": null, "sheet": null, "decimal": null, "day_first": null, "date_format": null, "timezone": null, "layout": null, "add_dividends": null, "returns": null, "table": null, "date_column": null, "ticker_column": null, "price_column": null, "volume_column": null, "shares_column": null, "group_column": null, "signal_column": null, "value_column": null, "start_column": null, "end_column": null, "path": "/srv/rebalancer/borrow.csv"}, "shortable": null, "risk_free_rate": 0.0, "weights": null, "exposures": null, "market_caps": null, "factor_model": null, "benchmark": null, "views": null, "schedule": "daily", "schedule_day": "last", "schedule_month": null, "execution_lag": 1, "drift_trigger": null, "risk_trigger": null, "cooldown_days": 5, "mandate": "market_neutral", "objective": "mean_variance", "expected_returns": "historical", "constraints": [], "signal_kind": "return", "information_coefficient": 0.05, "market_risk_aversion": 2.5, "tau": 0.05, "penalty": null, "risk_aversion": 50.0, "risk_target": null, "risk_budgets": {}, "linkage": "ward", "confidence": 0.95, "max_weight": null, "bounds": {}, "no_short": [], "max_position_volume_share": null, "max_trade_volume_share": null, "do_not_trade": [], "net_band": null, "beta_band": null, "group_bounds": {}, "linear_constraints": [], "group_neutral": false, "exposure_bounds": {}, "currency_bounds": {}, "max_active_weight": null, "active_group_bounds": {}, "max_tracking_error": null, "max_gross": null, "max_turnover": null, "max_holdings": null, "min_position": null, "ucits": false, "issuers": null, "max_cvar": null, "turnover_penalty": 0.0, "impact": 0.0, "capital": null, "weigh_costs": null, "holding_period": null, "estimator": {"name": "ledoit_wolf"}, "window": 15, "expanding": false, "min_history": null, "max_unpriced": 0.25, "most_liquid": null, "liquidity_window": 252, "signal_max_age": null, "benchmark_max_unpriced": 0.0, "bands": null, "base_currency": null}','{"source": "files", "price_set": "files of core", "calendar": "XNYS", "universe": ["A", "B", "C", "D", "E"], "others": [], "market": null, "first_day": "2022-03-28", "as_of": "2023-02-03", "revision": 1, "stated": [], "actions": [{"ticker": "E", "day": "2023-02-01", "kind": "write_off", "ratio": null, "cash": null, "into": null, "adjusted": null}], "odd_days": {}, "base_currency": null, "listings": {}, "late": [], "pairs": [], "cash_currencies": [], "rules": 4, "references": {"borrow_bps": {"dated": "2023-01-03", "values": {"default": 30.0, "B": 30.0}}}, "currency_exposure": {}, "exposures": [], "unwinding": {}, "outages": {"failed": {}, "unknown": {}, "objection": null}, "frozen": [], "code": [], "evidence": {"confirmed": [], "valued": [], "harmless": []}}','2023-02-08','published','2027-01-04 17:59:22.092516','2023-02-06','[]','[]',NULL,NULL,'[]',4.88394548625295174537e-02,4.39016468791695452233e-02,-2.77555756156289135105e-17,1.69182214694133599593e-04,'{"spreads": 0.0001691822146941336, "impact": 0.0, "borrowing": 0.0005075466440824009, "largest_volume_share": null, "holding_days": 63}');
INSERT INTO "decision" VALUES(3,'funds','2023-02-03','first','The portfolio had no targets.','scheduler',NULL,'2027-01-04 17:59:21.835118','0.2.0',0.5,1,1.92307692307692290611e+00,NULL,'{}','{}','{}','[]','[]','[]','[]','{"membership": null, "groups": null, "signals": null, "cost_bps": 5.0, "borrow_bps": 0.0, "shortable": null, "risk_free_rate": 0.0, "weights": {"A": 0.6, "C": 0.4}, "exposures": null, "market_caps": null, "factor_model": null, "benchmark": null, "views": null, "schedule": "never", "schedule_day": "last", "schedule_month": null, "execution_lag": 1, "drift_trigger": null, "risk_trigger": null, "cooldown_days": 5, "mandate": "long_only", "objective": "fixed", "expected_returns": "historical", "constraints": [], "signal_kind": "return", "information_coefficient": 0.05, "market_risk_aversion": 2.5, "tau": 0.05, "penalty": null, "risk_aversion": 50.0, "risk_target": null, "risk_budgets": {}, "linkage": "ward", "confidence": 0.95, "max_weight": null, "bounds": {}, "no_short": [], "max_position_volume_share": null, "max_trade_volume_share": null, "do_not_trade": [], "net_band": null, "beta_band": null, "group_bounds": {}, "linear_constraints": [], "group_neutral": false, "exposure_bounds": {}, "currency_bounds": {}, "max_active_weight": null, "active_group_bounds": {}, "max_tracking_error": null, "max_gross": null, "max_turnover": null, "max_holdings": null, "min_position": null, "ucits": false, "issuers": null, "max_cvar": null, "turnover_penalty": 0.0, "impact": 0.0, "capital": null, "weigh_costs": null, "holding_period": null, "estimator": {"name": "adaptive_peers"}, "window": 1000, "expanding": false, "min_history": null, "max_unpriced": 0.25, "most_liquid": null, "liquidity_window": 252, "signal_max_age": null, "benchmark_max_unpriced": 0.0, "bands": {"absolute": 0.05, "relative": null, "tickers": {}, "groups": {}, "trade_to": "targets"}, "base_currency": null}','{"source": "files", "price_set": "files of core", "calendar": "XNYS", "universe": ["A", "C"], "others": [], "market": null, "first_day": "2018-04-30", "as_of": "2023-02-03", "revision": 1, "stated": [], "actions": [], "odd_days": {}, "base_currency": null, "listings": {}, "late": [], "pairs": [], "cash_currencies": [], "rules": 4, "references": {"weights": {"dated": "1700-01-01", "values": {"A": 0.6, "C": 0.4}}}, "currency_exposure": {}, "exposures": [], "unwinding": {}, "outages": {"failed": {}, "unknown": {}, "objection": null}, "frozen": [], "code": [], "evidence": {"confirmed": [], "valued": [], "harmless": []}}','2023-02-08','published','2027-01-04 17:59:21.838099','2023-02-06','[]','[]',NULL,NULL,'[]',1.89261961587708360532e-01,1.92619094011781399888e-01,9.65144610035308492257e-01,0.0005,'{"spreads": 0.0005, "impact": 0.0, "borrowing": 0.0, "largest_volume_share": null, "holding_days": null}');
INSERT INTO "decision" VALUES(4,'core','2023-02-03','manual','example','operator',NULL,'2027-01-04 17:59:22.555526','0.2.0',4.99999999999999944488e-01,1,3.58545765095079671525e+00,NULL,'{"E": "merged or written off"}','{}','{}','[]','[]','[]','[]','{"membership": null, "groups": null, "signals": null, "cost_bps": 5.0, "borrow_bps": 0.0, "shortable": null, "risk_free_rate": 0.0, "weights": null, "exposures": null, "market_caps": null, "factor_model": null, "benchmark": null, "views": null, "schedule": "weekly", "schedule_day": "last", "schedule_month": null, "execution_lag": 1, "drift_trigger": null, "risk_trigger": null, "cooldown_days": 5, "mandate": "long_only", "objective": "min_variance", "expected_returns": "historical", "constraints": [], "signal_kind": "return", "information_coefficient": 0.05, "market_risk_aversion": 2.5, "tau": 0.05, "penalty": null, "risk_aversion": 50.0, "risk_target": null, "risk_budgets": {}, "linkage": "ward", "confidence": 0.95, "max_weight": 0.5, "bounds": {}, "no_short": [], "max_position_volume_share": null, "max_trade_volume_share": null, "do_not_trade": [], "net_band": null, "beta_band": null, "group_bounds": {}, "linear_constraints": [], "group_neutral": false, "exposure_bounds": {}, "currency_bounds": {}, "max_active_weight": null, "active_group_bounds": {}, "max_tracking_error": null, "max_gross": null, "max_turnover": null, "max_holdings": null, "min_position": null, "ucits": false, "issuers": null, "max_cvar": null, "turnover_penalty": 0.0, "impact": 0.0, "capital": null, "weigh_costs": null, "holding_period": null, "estimator": {"name": "ledoit_wolf"}, "window": 15, "expanding": false, "min_history": null, "max_unpriced": 0.25, "most_liquid": null, "liquidity_window": 252, "signal_max_age": null, "benchmark_max_unpriced": 0.0, "bands": null, "base_currency": null}','{"source": "files", "price_set": "files of core", "calendar": "XNYS", "universe": ["A", "B", "C", "D", "E"], "others": [], "market": null, "first_day": "2022-03-28", "as_of": "2023-02-03", "revision": 2, "stated": [], "actions": [{"ticker": "E", "day": "2023-02-01", "kind": "write_off", "ratio": null, "cash": null, "into": null, "adjusted": null}], "odd_days": {}, "base_currency": null, "listings": {}, "late": [], "pairs": [], "cash_currencies": [], "rules": 4, "references": {}, "currency_exposure": {}, "exposures": [], "unwinding": {}, "outages": {"failed": {}, "unknown": {}, "objection": null}, "frozen": [], "code": [], "evidence": {"confirmed": [], "valued": [], "harmless": []}}','2023-02-08','published','2027-01-04 17:59:22.574871','2023-02-06','[]','[]',NULL,NULL,'[]',1.01887277537799247895e-01,1.04809935757523883803e-01,7.8622211802758656951e-01,4.99999999999999901988e-04,'{"spreads": 0.0004999999999999999, "impact": 0.0, "borrowing": 0.0, "largest_volume_share": null, "holding_days": null}');
INSERT INTO "decision" VALUES(5,'neutral','2023-02-09','calendar','The schedule fell due.','scheduler',NULL,'2027-01-04 17:59:33.021885','0.2.0',1.43856585574002771021e-01,0,3.75999888963593642543e+00,NULL,'{"E": "merged or written off"}','{}','{}','["borrow_bps has no rate for A, C, D, so its default applies."]','[]','[]','[]','{"membership": null, "groups": null, "signals": null, "cost_bps": 5.0, "borrow_bps": {"encoding": "utf-8-sig", "separator": null, "sheet": null, "decimal": null, "day_first": null, "date_format": null, "timezone": null, "layout": null, "add_dividends": null, "returns": null, "table": null, "date_column": null, "ticker_column": null, "price_column": null, "volume_column": null, "shares_column": null, "group_column": null, "signal_column": null, "value_column": null, "start_column": null, "end_column": null, "path": "/srv/rebalancer/borrow.csv"}, "shortable": null, "risk_free_rate": 0.0, "weights": null, "exposures": null, "market_caps": null, "factor_model": null, "benchmark": null, "views": null, "schedule": "daily", "schedule_day": "last", "schedule_month": null, "execution_lag": 1, "drift_trigger": null, "risk_trigger": null, "cooldown_days": 5, "mandate": "market_neutral", "objective": "mean_variance", "expected_returns": "historical", "constraints": [], "signal_kind": "return", "information_coefficient": 0.05, "market_risk_aversion": 2.5, "tau": 0.05, "penalty": null, "risk_aversion": 50.0, "risk_target": null, "risk_budgets": {}, "linkage": "ward", "confidence": 0.95, "max_weight": null, "bounds": {}, "no_short": [], "max_position_volume_share": null, "max_trade_volume_share": null, "do_not_trade": [], "net_band": null, "beta_band": null, "group_bounds": {}, "linear_constraints": [], "group_neutral": false, "exposure_bounds": {}, "currency_bounds": {}, "max_active_weight": null, "active_group_bounds": {}, "max_tracking_error": null, "max_gross": null, "max_turnover": null, "max_holdings": null, "min_position": null, "ucits": false, "issuers": null, "max_cvar": null, "turnover_penalty": 0.0, "impact": 0.0, "capital": null, "weigh_costs": null, "holding_period": null, "estimator": {"name": "ledoit_wolf"}, "window": 15, "expanding": false, "min_history": null, "max_unpriced": 0.25, "most_liquid": null, "liquidity_window": 252, "signal_max_age": null, "benchmark_max_unpriced": 0.0, "bands": null, "base_currency": null}','{"source": "files", "price_set": "files of core", "calendar": "XNYS", "universe": ["A", "B", "C", "D", "E"], "others": [], "market": null, "first_day": "2022-04-01", "as_of": "2023-02-09", "revision": 6, "stated": [], "actions": [{"ticker": "E", "day": "2023-02-01", "kind": "write_off", "ratio": null, "cash": null, "into": null, "adjusted": null}], "odd_days": {}, "base_currency": null, "listings": {}, "late": [], "pairs": [], "cash_currencies": [], "rules": 4, "references": {"borrow_bps": {"dated": "2023-02-07", "values": {"default": 30.0, "B": 450.0}}}, "currency_exposure": {}, "exposures": [], "unwinding": {}, "outages": {"failed": {}, "unknown": {}, "objection": null}, "frozen": [], "code": [], "evidence": {"confirmed": [], "valued": [], "harmless": []}}','2023-02-14','proposed',NULL,NULL,NULL,'[]',NULL,NULL,'[]',5.43769352082754744981e-02,5.27666459954949790267e-02,2.77555756156289135105e-17,1.43856585574002766034e-04,'{"spreads": 0.00014385658557400277, "impact": 0.0, "borrowing": 0.0007828007922827197, "largest_volume_share": null, "holding_days": 63}');
CREATE TABLE decision_reasons (
	decision_id INTEGER NOT NULL, 
	since_id INTEGER, 
	trades JSON NOT NULL, 
	limits JSON NOT NULL, 
	is_whole BOOLEAN NOT NULL, 
	PRIMARY KEY (decision_id), 
	FOREIGN KEY(decision_id) REFERENCES decision (id), 
	FOREIGN KEY(since_id) REFERENCES decision (id)
);
INSERT INTO "decision_reasons" VALUES(1,NULL,'[{"kind": "first", "cause": "first purchase", "stopped_by": null, "tickers": {"B": [0.0, {"first": 0.3456703257634479}], "A": [0.0, {"first": 0.2805637062525614}], "D": [0.0, {"first": 0.20476429534823848}], "C": [0.0, {"first": 0.1690016726357521}]}}]','[]',1);
INSERT INTO "decision_reasons" VALUES(2,NULL,'[{"kind": "first", "cause": "first purchase", "stopped_by": null, "tickers": {"D": [0.0, {"first": -0.16918221469413364}], "C": [0.0, {"first": 0.10699294687842285}], "A": [0.0, {"first": 0.05428872149200709}], "B": [0.0, {"first": 0.00790054632370365}]}}]','[{"limit": "a beta of 0", "tickers": [], "cost": "Without it, 2.83% of the portfolio would move: forecast risk 5.02% instead of 4.88%, in-sample risk 4.44% instead of 4.39%, expected return 19.79% instead of 19.39%.", "figures": {"forecast_risk": [0.04883945486252952, 0.050211540481775], "predicted_risk": [0.043901646879169545, 0.044353154470121545], "expected_return": [0.1939197353731886, 0.19792292720427213]}, "moved": 0.028294000052621397}]',1);
INSERT INTO "decision_reasons" VALUES(3,NULL,'[{"kind": "first", "cause": "first purchase", "stopped_by": null, "tickers": {"A": [0.0, {"first": 0.6}], "C": [0.0, {"first": 0.4}]}}]','[]',1);
INSERT INTO "decision_reasons" VALUES(4,NULL,'[{"kind": "first", "cause": "first purchase", "stopped_by": null, "tickers": {"B": [0.0, {"first": 0.3797454455221541}], "A": [0.0, {"first": 0.2637820513298834}], "D": [0.0, {"first": 0.20634787724685535}], "C": [0.0, {"first": 0.15012462590110714}]}}]','[]',1);
INSERT INTO "decision_reasons" VALUES(5,2,'[{"kind": "signal", "cause": "signal: new expected returns", "stopped_by": null, "tickers": {"A": [0.05428872149200709, {"signal": -0.15654752296487218, "drift": 0.0008766314851545096, "risk": 0.016821311481713896, "costs": -0.000191185983469018}], "B": [0.00790054632370365, {"signal": 0.07863863918340953, "drift": -0.00012806219287159193, "risk": 0.030969253723547474, "costs": 0.00020995509625258701}], "C": [0.10699294687842285, {"signal": 0.039280591343446136, "drift": -0.003361913560225707, "risk": -0.0033825170572124585, "costs": 0.00032418193600369793}]}}, {"kind": "risk", "cause": "risk: new estimates", "stopped_by": null, "tickers": {"D": [-0.16918221469413364, {"risk": -0.04440804814804883, "drift": 4.30064636347538e-07, "costs": -0.00034295104878728777, "signal": 0.03862829243801666}]}}]','[{"limit": "a beta of 0", "tickers": [], "cost": "Without it, 20.59% of the portfolio would move: forecast risk 8.78% instead of 5.44%, in-sample risk 7.19% instead of 5.28%, expected return 52.06% instead of 28.03%, turnover 23.39% instead of 14.39%.", "figures": {"forecast_risk": [0.054376935208275474, 0.08781719682718912], "predicted_risk": [0.05276664599549498, 0.07186546758061241], "expected_return": [0.2802584281433815, 0.5205547046837886], "turnover": [0.14385658557400277, 0.23391342582468436]}, "moved": 0.2058689027552027}]',1);
CREATE TABLE holdings_import (
	id INTEGER NOT NULL, 
	portfolio VARCHAR NOT NULL, 
	day DATE NOT NULL, 
	created_at DATETIME NOT NULL, 
	revision_id INTEGER NOT NULL, 
	cash FLOAT NOT NULL, 
	shares JSON NOT NULL, 
	prices JSON NOT NULL, 
	priced_on JSON NOT NULL, 
	unmanaged JSON NOT NULL, foreign_cash JSON DEFAULT '{}' NOT NULL, entry_id INTEGER, 
	PRIMARY KEY (id), 
	FOREIGN KEY(portfolio) REFERENCES portfolio (name)
);
INSERT INTO "holdings_import" VALUES(1,'core','2023-02-07','2027-01-04 17:59:32.095824',5,500.0,'{"A": 30.0, "D": 20.0}','{"A": 93.27, "D": 84.05}','{}','{}','{}',1);
CREATE TABLE instrument (
	id INTEGER NOT NULL, 
	price_set VARCHAR NOT NULL, 
	ticker VARCHAR NOT NULL, 
	currency VARCHAR, 
	fetched_from DATE NOT NULL, 
	first_day DATE, 
	last_day DATE, identity VARCHAR, calendar VARCHAR, kind VARCHAR, late_fetches INTEGER DEFAULT '0' NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "instrument" VALUES(1,'files of core','A',NULL,'2018-04-30','2023-01-03','2023-02-09',NULL,NULL,NULL,0);
INSERT INTO "instrument" VALUES(2,'files of core','B',NULL,'2022-03-28','2023-01-03','2023-02-09',NULL,NULL,NULL,0);
INSERT INTO "instrument" VALUES(3,'files of core','C',NULL,'2018-04-30','2023-01-03','2023-02-09',NULL,NULL,NULL,0);
INSERT INTO "instrument" VALUES(4,'files of core','D',NULL,'2022-03-28','2023-01-03','2023-02-09',NULL,NULL,NULL,0);
INSERT INTO "instrument" VALUES(5,'files of core','E',NULL,'2022-03-28','2023-01-03','2023-01-31',NULL,NULL,NULL,1);
CREATE TABLE journal_entry (
	account VARCHAR NOT NULL, 
	id INTEGER NOT NULL, 
	day DATE NOT NULL, 
	kind VARCHAR NOT NULL, 
	shares JSON NOT NULL, 
	cash JSON NOT NULL, 
	"key" VARCHAR NOT NULL, 
	note VARCHAR NOT NULL, 
	detail JSON NOT NULL, 
	derived BOOLEAN NOT NULL, 
	reverses INTEGER, 
	actor VARCHAR NOT NULL, 
	reason VARCHAR NOT NULL, 
	created_at DATETIME NOT NULL, 
	PRIMARY KEY (account, id), 
	FOREIGN KEY(account) REFERENCES account (name)
);
INSERT INTO "journal_entry" VALUES('savings',1,'2023-02-03','deposit','{}','{"": "20000"}','','','{"by_hand": true}',0,NULL,'operator','example','2027-01-04 17:59:22.962637');
INSERT INTO "journal_entry" VALUES('savings',2,'2023-02-03','orders','{}','{}','4a058c2c569c719cbea29deb3498037f','2 orders for decision 3','{"closes": {"A": 95.59, "C": 84.79}, "priced_on": {}, "revision": 2, "orders": {"ticker": ["A", "C"], "side": ["buy", "buy"], "shares": [125, 94], "price": [95.59, 84.79], "currency": [null, null], "action": ["buy", "buy"], "aim": [125.0, 94.0]}, "decision_id": 3, "for": "2023-02-06", "base_fees": 2.0, "flows": ["deposit"], "replaces": null}',0,NULL,'operator','','2027-01-04 17:59:23.311192');
INSERT INTO "journal_entry" VALUES('savings',3,'2023-02-06','fill','{"A": "50"}','{"": "-4752"}','265c282717135e9d34ce11fe919cf324','at 95.02','{"closes": {"A": 95.02}, "priced_on": {}, "revision": 3, "price": "95.02", "fees": {"": "1"}, "export": "symbol"}',0,NULL,'operator','example','2027-01-04 17:59:23.724246');
INSERT INTO "journal_entry" VALUES('savings',4,'2023-02-06','fill','{"C": "30"}','{"": "-2551"}','0ed6d3e497d9453d71d43d5708f62037','at 85.0','{"closes": {"C": 85.0}, "priced_on": {}, "revision": 3, "price": "85.0", "fees": {"": "1"}, "export": "symbol"}',0,NULL,'operator','example','2027-01-04 17:59:23.724246');
INSERT INTO "journal_entry" VALUES('savings',5,'2023-02-07','deposit','{}','{"": "101"}','','','{"by_hand": true}',0,NULL,'operator','example','2027-01-04 17:59:24.063617');
INSERT INTO "journal_entry" VALUES('savings',6,'2023-02-07','deposit','{}','{"": "102"}','','','{"by_hand": true}',0,NULL,'operator','example','2027-01-04 17:59:24.355748');
INSERT INTO "journal_entry" VALUES('savings',7,'2023-02-07','deposit','{}','{"": "103"}','','','{"by_hand": true}',0,NULL,'operator','example','2027-01-04 17:59:24.704913');
INSERT INTO "journal_entry" VALUES('savings',8,'2023-02-07','deposit','{}','{"": "104"}','','','{"by_hand": true}',0,NULL,'operator','example','2027-01-04 17:59:24.939453');
INSERT INTO "journal_entry" VALUES('savings',9,'2023-02-07','deposit','{}','{"": "105"}','','','{"by_hand": true}',0,NULL,'operator','example','2027-01-04 17:59:25.226575');
INSERT INTO "journal_entry" VALUES('savings',10,'2023-02-07','deposit','{}','{"": "106"}','','','{"by_hand": true}',0,NULL,'operator','example','2027-01-04 17:59:25.503343');
INSERT INTO "journal_entry" VALUES('savings',11,'2023-02-07','deposit','{}','{"": "107"}','','','{"by_hand": true}',0,NULL,'operator','example','2027-01-04 17:59:25.890569');
INSERT INTO "journal_entry" VALUES('savings',12,'2023-02-07','deposit','{}','{"": "108"}','','','{"by_hand": true}',0,NULL,'operator','example','2027-01-04 17:59:26.163639');
INSERT INTO "journal_entry" VALUES('savings',13,'2023-02-07','deposit','{}','{"": "109"}','','','{"by_hand": true}',0,NULL,'operator','example','2027-01-04 17:59:26.482954');
INSERT INTO "journal_entry" VALUES('savings',14,'2023-02-07','deposit','{}','{"": "110"}','','','{"by_hand": true}',0,NULL,'operator','example','2027-01-04 17:59:26.808994');
INSERT INTO "journal_entry" VALUES('savings',15,'2023-02-07','deposit','{}','{"": "111"}','','','{"by_hand": true}',0,NULL,'operator','example','2027-01-04 17:59:27.164968');
INSERT INTO "journal_entry" VALUES('savings',16,'2023-02-07','deposit','{}','{"": "112"}','','','{"by_hand": true}',0,NULL,'operator','example','2027-01-04 17:59:27.493669');
INSERT INTO "journal_entry" VALUES('savings',17,'2023-02-07','deposit','{}','{"": "113"}','','','{"by_hand": true}',0,NULL,'operator','example','2027-01-04 17:59:27.813862');
INSERT INTO "journal_entry" VALUES('savings',18,'2023-02-07','deposit','{}','{"": "114"}','','','{"by_hand": true}',0,NULL,'operator','example','2027-01-04 17:59:28.349060');
INSERT INTO "journal_entry" VALUES('savings',19,'2023-02-07','deposit','{}','{"": "115"}','','','{"by_hand": true}',0,NULL,'operator','example','2027-01-04 17:59:28.799297');
INSERT INTO "journal_entry" VALUES('savings',20,'2023-02-07','deposit','{}','{"": "116"}','','','{"by_hand": true}',0,NULL,'operator','example','2027-01-04 17:59:29.195976');
INSERT INTO "journal_entry" VALUES('savings',21,'2023-02-07','deposit','{}','{"": "117"}','','','{"by_hand": true}',0,NULL,'operator','example','2027-01-04 17:59:29.645778');
INSERT INTO "journal_entry" VALUES('savings',22,'2023-02-07','deposit','{}','{"": "118"}','','','{"by_hand": true}',0,NULL,'operator','example','2027-01-04 17:59:30.291350');
INSERT INTO "journal_entry" VALUES('savings',23,'2023-02-07','deposit','{}','{"": "119"}','','','{"by_hand": true}',0,NULL,'operator','example','2027-01-04 17:59:30.727358');
INSERT INTO "journal_entry" VALUES('savings',24,'2023-02-07','deposit','{}','{"": "120"}','','','{"by_hand": true}',0,NULL,'operator','example','2027-01-04 17:59:31.079852');
INSERT INTO "journal_entry" VALUES('savings',25,'2023-02-07','reversal','{}','{"": "-101"}','','undoes entry 5','{}',0,5,'operator','example','2027-01-04 17:59:31.600570');
INSERT INTO "journal_entry" VALUES('core',1,'2023-02-07','import','{}','{}','','2 positions','{"closes": {"A": 93.27, "D": 84.05}, "priced_on": {}, "shares": {"A": "30", "D": "20"}, "cash": {"": "500"}, "revision": 5, "unpriced": {}, "tolerance": 0.002, "accepted": false}',0,NULL,'operator','example','2027-01-04 17:59:32.188310');
INSERT INTO "journal_entry" VALUES('core',2,'2023-02-07','opening','{"A": "30", "D": "20"}','{"": "500"}','import 1','found by the import in entry 1','{}',1,NULL,'','','2027-01-04 17:59:32.188310');
CREATE TABLE notification (
	id INTEGER NOT NULL, 
	portfolio VARCHAR NOT NULL, 
	receiver VARCHAR NOT NULL, 
	event VARCHAR NOT NULL, 
	"key" VARCHAR, 
	title VARCHAR NOT NULL, 
	body VARCHAR NOT NULL, 
	created_at DATETIME NOT NULL, 
	status VARCHAR NOT NULL, 
	attempts INTEGER NOT NULL, 
	claimed_until DATETIME, 
	retry_at DATETIME, 
	last_error VARCHAR, 
	closed_at DATETIME, 
	PRIMARY KEY (id), 
	FOREIGN KEY(portfolio) REFERENCES portfolio (name)
);
INSERT INTO "notification" VALUES(1,'funds','desk','targets','targets 3','funds: new targets, to be traded at the close of 2023-02-06','Decision 3 of 2023-02-03, by scheduler. The portfolio had no targets.
Forecast risk 18.93% a year; bought from cash.

Trades, as shares of the portfolio:
Buy A: 0.00% to 60.00% (first purchase)
Buy C: 0.00% to 40.00% (first purchase)','2027-01-04 17:59:21.878844','waiting',1,NULL,'2027-01-04 17:59:51.936065','The variable DESK_ADDRESS must hold one address, and has none.',NULL);
CREATE TABLE operator_action (
	id INTEGER NOT NULL, 
	kind VARCHAR NOT NULL, 
	portfolio VARCHAR, 
	subject VARCHAR NOT NULL, 
	actor VARCHAR NOT NULL, 
	reason VARCHAR NOT NULL, 
	created_at DATETIME NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "operator_action" VALUES(1,'approve','neutral','decision 2','operator','example','2027-01-04 17:59:22.090093');
INSERT INTO "operator_action" VALUES(2,'correct price',NULL,'B on 2023-02-02 to 74.1','operator','example','2027-01-04 17:59:22.254322');
INSERT INTO "operator_action" VALUES(3,'enter flow','funds','flow of 20,000 in savings','operator','example','2027-01-04 17:59:22.965033');
INSERT INTO "operator_action" VALUES(4,'import fills','funds','2 entries in savings','operator','example','2027-01-04 17:59:23.728710');
INSERT INTO "operator_action" VALUES(5,'enter flow','funds','flow of 101 in savings','operator','example','2027-01-04 17:59:24.067484');
INSERT INTO "operator_action" VALUES(6,'enter flow','funds','flow of 102 in savings','operator','example','2027-01-04 17:59:24.357459');
INSERT INTO "operator_action" VALUES(7,'enter flow','funds','flow of 103 in savings','operator','example','2027-01-04 17:59:24.710937');
INSERT INTO "operator_action" VALUES(8,'enter flow','funds','flow of 104 in savings','operator','example','2027-01-04 17:59:24.941206');
INSERT INTO "operator_action" VALUES(9,'enter flow','funds','flow of 105 in savings','operator','example','2027-01-04 17:59:25.228397');
INSERT INTO "operator_action" VALUES(10,'enter flow','funds','flow of 106 in savings','operator','example','2027-01-04 17:59:25.504968');
INSERT INTO "operator_action" VALUES(11,'enter flow','funds','flow of 107 in savings','operator','example','2027-01-04 17:59:25.892266');
INSERT INTO "operator_action" VALUES(12,'enter flow','funds','flow of 108 in savings','operator','example','2027-01-04 17:59:26.165522');
INSERT INTO "operator_action" VALUES(13,'enter flow','funds','flow of 109 in savings','operator','example','2027-01-04 17:59:26.484848');
INSERT INTO "operator_action" VALUES(14,'enter flow','funds','flow of 110 in savings','operator','example','2027-01-04 17:59:26.819398');
INSERT INTO "operator_action" VALUES(15,'enter flow','funds','flow of 111 in savings','operator','example','2027-01-04 17:59:27.180670');
INSERT INTO "operator_action" VALUES(16,'enter flow','funds','flow of 112 in savings','operator','example','2027-01-04 17:59:27.507826');
INSERT INTO "operator_action" VALUES(17,'enter flow','funds','flow of 113 in savings','operator','example','2027-01-04 17:59:27.828102');
INSERT INTO "operator_action" VALUES(18,'enter flow','funds','flow of 114 in savings','operator','example','2027-01-04 17:59:28.367167');
INSERT INTO "operator_action" VALUES(19,'enter flow','funds','flow of 115 in savings','operator','example','2027-01-04 17:59:28.801202');
INSERT INTO "operator_action" VALUES(20,'enter flow','funds','flow of 116 in savings','operator','example','2027-01-04 17:59:29.246563');
INSERT INTO "operator_action" VALUES(21,'enter flow','funds','flow of 117 in savings','operator','example','2027-01-04 17:59:29.666000');
INSERT INTO "operator_action" VALUES(22,'enter flow','funds','flow of 118 in savings','operator','example','2027-01-04 17:59:30.304070');
INSERT INTO "operator_action" VALUES(23,'enter flow','funds','flow of 119 in savings','operator','example','2027-01-04 17:59:30.752653');
INSERT INTO "operator_action" VALUES(24,'enter flow','funds','flow of 120 in savings','operator','example','2027-01-04 17:59:31.090222');
INSERT INTO "operator_action" VALUES(25,'reverse entry','funds','deposit 5 of savings','operator','example','2027-01-04 17:59:31.616919');
INSERT INTO "operator_action" VALUES(26,'import holdings','core','2 positions of core on 2023-02-07','operator','example','2027-01-04 17:59:32.194398');
INSERT INTO "operator_action" VALUES(27,'freeze','core','D in core','operator','example','2027-01-04 17:59:32.316618');
INSERT INTO "operator_action" VALUES(28,'add user',NULL,'reader as viewer','operator','example','2027-01-04 17:59:35.662476');
CREATE TABLE portfolio (
	name VARCHAR NOT NULL, 
	config_path VARCHAR NOT NULL, 
	active BOOLEAN NOT NULL, 
	source VARCHAR NOT NULL, 
	price_set VARCHAR NOT NULL, 
	calendar VARCHAR NOT NULL, 
	run_delay_minutes INTEGER NOT NULL, 
	settings JSON NOT NULL, 
	created_at DATETIME NOT NULL, 
	revision_id INTEGER NOT NULL, 
	tracked_on DATE, 
	final_until DATE, 
	priced_on DATE, 
	unpriced_tickers INTEGER NOT NULL, 
	suspect_tickers INTEGER NOT NULL, 
	weights JSON NOT NULL, 
	beta FLOAT, 
	limit_excess JSON NOT NULL, 
	priced_close DATETIME, 
	next_price_close DATETIME, 
	next_run_close DATETIME, 
	manual_deployment_id VARCHAR, actions JSON DEFAULT '[]' NOT NULL, doubts JSON DEFAULT '[]' NOT NULL, held_fetch VARCHAR, restatement JSON, basis VARCHAR DEFAULT '' NOT NULL, currency_exposure JSON DEFAULT '{}' NOT NULL, active_share FLOAT, 
	PRIMARY KEY (name)
);
INSERT INTO "portfolio" VALUES('core','/srv/rebalancer/rebalancer.toml',1,'files','files of core','XNYS',60,'{"shocks": {}, "sale_volume_share": null, "membership": null, "groups": null, "signals": null, "cost_bps": 5.0, "borrow_bps": 0.0, "shortable": null, "risk_free_rate": 0.0, "weights": null, "exposures": null, "market_caps": null, "factor_model": null, "benchmark": null, "views": null, "schedule": "weekly", "schedule_day": "last", "schedule_month": null, "execution_lag": 1, "drift_trigger": null, "risk_trigger": null, "cooldown_days": 5, "mandate": "long_only", "objective": "min_variance", "expected_returns": "historical", "constraints": [], "signal_kind": "return", "information_coefficient": 0.05, "market_risk_aversion": 2.5, "tau": 0.05, "penalty": null, "risk_aversion": 50.0, "risk_target": null, "risk_budgets": {}, "linkage": "ward", "confidence": 0.95, "max_weight": 0.5, "bounds": {}, "no_short": [], "max_position_volume_share": null, "max_trade_volume_share": null, "do_not_trade": [], "net_band": null, "beta_band": null, "group_bounds": {}, "linear_constraints": [], "group_neutral": false, "exposure_bounds": {}, "currency_bounds": {}, "max_active_weight": null, "active_group_bounds": {}, "max_tracking_error": null, "max_gross": null, "max_turnover": null, "max_holdings": null, "min_position": null, "ucits": false, "issuers": null, "max_cvar": null, "turnover_penalty": 0.0, "impact": 0.0, "capital": null, "weigh_costs": null, "holding_period": null, "estimator": {"name": "ledoit_wolf"}, "window": 15, "expanding": false, "min_history": null, "max_unpriced": 0.25, "most_liquid": null, "liquidity_window": 252, "signal_max_age": null, "benchmark_max_unpriced": 0.0, "bands": null, "base_currency": null, "calendar": "XNYS", "guards": {"max_turnover": null, "turnover_days": 21, "max_position": null, "max_gross": null, "max_forecast_risk": null}, "require_approval": false, "separate_approver": false, "proposal_days": 3, "orders": {"lot_size": 1.0, "lots": {}, "fractional_shares": false, "cash_reserve": 0.0, "fee": 0.0, "fee_bps": 0.0, "min_order": 0.0, "do_not_buy": [], "do_not_sell": [], "cash_only": false, "rounding": "tracking_error"}, "compare": null}','2027-01-04 17:59:21.401552',6,'2023-02-09',NULL,'2023-02-09',0,0,'{"A": 0.5625937856385426, "D": 0.337368199915968}',0.0,'{"position": 0.06259378563854257, "net": 0.10003801444548943, "gross": 0.0}','2023-02-09 21:00:00.000000','2023-02-10 21:00:00.000000','2023-02-10 21:00:00.000000',NULL,'[{"ticker": "E", "day": "2023-02-01", "kind": "write_off", "ratio": null, "cash": null, "into": null, "adjusted": null}]','[]',NULL,NULL,'','{}',NULL);
INSERT INTO "portfolio" VALUES('neutral','/srv/rebalancer/rebalancer.toml',1,'files','files of core','XNYS',60,'{"shocks": {}, "sale_volume_share": null, "membership": null, "groups": null, "signals": null, "cost_bps": 5.0, "borrow_bps": {"encoding": "utf-8-sig", "separator": null, "sheet": null, "decimal": null, "day_first": null, "date_format": null, "timezone": null, "layout": null, "add_dividends": null, "returns": null, "table": null, "date_column": null, "ticker_column": null, "price_column": null, "volume_column": null, "shares_column": null, "group_column": null, "signal_column": null, "value_column": null, "start_column": null, "end_column": null, "path": "/srv/rebalancer/borrow.csv"}, "shortable": null, "risk_free_rate": 0.0, "weights": null, "exposures": null, "market_caps": null, "factor_model": null, "benchmark": null, "views": null, "schedule": "daily", "schedule_day": "last", "schedule_month": null, "execution_lag": 1, "drift_trigger": null, "risk_trigger": null, "cooldown_days": 5, "mandate": "market_neutral", "objective": "mean_variance", "expected_returns": "historical", "constraints": [], "signal_kind": "return", "information_coefficient": 0.05, "market_risk_aversion": 2.5, "tau": 0.05, "penalty": null, "risk_aversion": 50.0, "risk_target": null, "risk_budgets": {}, "linkage": "ward", "confidence": 0.95, "max_weight": null, "bounds": {}, "no_short": [], "max_position_volume_share": null, "max_trade_volume_share": null, "do_not_trade": [], "net_band": null, "beta_band": null, "group_bounds": {}, "linear_constraints": [], "group_neutral": false, "exposure_bounds": {}, "currency_bounds": {}, "max_active_weight": null, "active_group_bounds": {}, "max_tracking_error": null, "max_gross": null, "max_turnover": null, "max_holdings": null, "min_position": null, "ucits": false, "issuers": null, "max_cvar": null, "turnover_penalty": 0.0, "impact": 0.0, "capital": null, "weigh_costs": null, "holding_period": null, "estimator": {"name": "ledoit_wolf"}, "window": 15, "expanding": false, "min_history": null, "max_unpriced": 0.25, "most_liquid": null, "liquidity_window": 252, "signal_max_age": null, "benchmark_max_unpriced": 0.0, "bands": null, "base_currency": null, "calendar": "XNYS", "guards": {"max_turnover": null, "turnover_days": 21, "max_position": null, "max_gross": null, "max_forecast_risk": null}, "require_approval": true, "separate_approver": false, "proposal_days": 3, "orders": {"lot_size": 1.0, "lots": {}, "fractional_shares": false, "cash_reserve": 0.0, "fee": 0.0, "fee_bps": 0.0, "min_order": 0.0, "do_not_buy": [], "do_not_sell": [], "cash_only": false, "rounding": "tracking_error"}, "compare": null}','2027-01-04 17:59:21.627500',6,'2023-02-09',NULL,'2023-02-09',0,0,'{"A": 0.05341209000685258, "B": 0.008028608516575221, "C": 0.11035486043864857, "D": -0.16918264475876996}',0.0,'{"position": 0.0, "net": 0.002612914203306421, "beta": 0.0, "gross": 0.0}','2023-02-09 21:00:00.000000','2023-02-10 21:00:00.000000','2023-02-10 21:00:00.000000',NULL,'[{"ticker": "E", "day": "2023-02-01", "kind": "write_off", "ratio": null, "cash": null, "into": null, "adjusted": null}]','[]',NULL,NULL,'','{}',NULL);
INSERT INTO "portfolio" VALUES('funds','/srv/rebalancer/rebalancer.toml',1,'files','files of core','XNYS',60,'{"shocks": {}, "sale_volume_share": null, "membership": null, "groups": null, "signals": null, "cost_bps": 5.0, "borrow_bps": 0.0, "shortable": null, "risk_free_rate": 0.0, "weights": {"A": 0.6, "C": 0.4}, "exposures": null, "market_caps": null, "factor_model": null, "benchmark": null, "views": null, "schedule": "never", "schedule_day": "last", "schedule_month": null, "execution_lag": 1, "drift_trigger": null, "risk_trigger": null, "cooldown_days": 5, "mandate": "long_only", "objective": "fixed", "expected_returns": "historical", "constraints": [], "signal_kind": "return", "information_coefficient": 0.05, "market_risk_aversion": 2.5, "tau": 0.05, "penalty": null, "risk_aversion": 50.0, "risk_target": null, "risk_budgets": {}, "linkage": "ward", "confidence": 0.95, "max_weight": null, "bounds": {}, "no_short": [], "max_position_volume_share": null, "max_trade_volume_share": null, "do_not_trade": [], "net_band": null, "beta_band": null, "group_bounds": {}, "linear_constraints": [], "group_neutral": false, "exposure_bounds": {}, "currency_bounds": {}, "max_active_weight": null, "active_group_bounds": {}, "max_tracking_error": null, "max_gross": null, "max_turnover": null, "max_holdings": null, "min_position": null, "ucits": false, "issuers": null, "max_cvar": null, "turnover_penalty": 0.0, "impact": 0.0, "capital": null, "weigh_costs": null, "holding_period": null, "estimator": {"name": "adaptive_peers"}, "window": 1000, "expanding": false, "min_history": null, "max_unpriced": 0.25, "most_liquid": null, "liquidity_window": 252, "signal_max_age": null, "benchmark_max_unpriced": 0.0, "bands": {"absolute": 0.05, "relative": null, "tickers": {}, "groups": {}, "trade_to": "targets"}, "base_currency": null, "calendar": "XNYS", "guards": {"max_turnover": null, "turnover_days": 21, "max_position": null, "max_gross": null, "max_forecast_risk": null}, "require_approval": false, "separate_approver": false, "proposal_days": 3, "orders": {"lot_size": 1.0, "lots": {}, "fractional_shares": false, "cash_reserve": 0.0, "fee": 0.0, "fee_bps": 0.0, "min_order": 0.0, "do_not_buy": [], "do_not_sell": [], "cash_only": false, "rounding": "tracking_error"}, "compare": null}','2027-01-04 17:59:21.752793',6,'2023-02-09',NULL,'2023-02-09',0,0,'{"A": 0.5886161305666061, "C": 0.4113838694333938}',9.73621104147619820246e-01,'{"position": 0.0, "net": 0.0, "gross": 0.0}','2023-02-09 21:00:00.000000','2023-02-10 21:00:00.000000','2023-02-10 21:00:00.000000',NULL,'[{"ticker": "E", "day": "2023-02-01", "kind": "write_off", "ratio": null, "cash": null, "into": null, "adjusted": null}]','[]',NULL,NULL,'','{}',NULL);
CREATE TABLE recent_findings (
	portfolio VARCHAR NOT NULL, 
	findings JSON NOT NULL, 
	PRIMARY KEY (portfolio), 
	FOREIGN KEY(portfolio) REFERENCES portfolio (name)
);
INSERT INTO "recent_findings" VALUES('core','[{"ticker": "B", "day": "2023-02-02", "kind": "manual", "detail": "passed by the screen", "settled_on": "2023-02-02", "outcome": "corrected"}]');
INSERT INTO "recent_findings" VALUES('neutral','[{"ticker": "B", "day": "2023-02-02", "kind": "manual", "detail": "passed by the screen", "settled_on": "2023-02-02", "outcome": "corrected"}]');
INSERT INTO "recent_findings" VALUES('funds','[]');
CREATE TABLE revision (
	id INTEGER NOT NULL, 
	price_set VARCHAR NOT NULL, 
	first_day DATE, 
	created_at DATETIME NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "revision" VALUES(1,'files of core',NULL,'2027-01-04 17:59:21.365991');
INSERT INTO "revision" VALUES(2,'files of core','2023-02-02','2027-01-04 17:59:22.269050');
INSERT INTO "revision" VALUES(3,'files of core','2023-02-06','2027-01-04 17:59:23.623363');
INSERT INTO "revision" VALUES(4,'files of core','2023-02-07','2027-01-04 17:59:23.962525');
INSERT INTO "revision" VALUES(5,'files of core','2023-02-06','2027-01-04 17:59:31.915109');
INSERT INTO "revision" VALUES(6,'files of core','2023-02-08','2027-01-04 17:59:32.594865');
CREATE TABLE ruling (
	revision_id INTEGER NOT NULL, 
	ticker VARCHAR NOT NULL, 
	day DATE NOT NULL, 
	action VARCHAR NOT NULL, 
	price FLOAT, ratio FLOAT, into_ticker VARCHAR, adjusted BOOLEAN, 
	PRIMARY KEY (revision_id), 
	FOREIGN KEY(revision_id) REFERENCES revision (id)
);
INSERT INTO "ruling" VALUES(2,'B','2023-02-02','correct',74.1,NULL,NULL,NULL);
CREATE TABLE run (
	id INTEGER NOT NULL, 
	portfolio VARCHAR NOT NULL, 
	kind VARCHAR NOT NULL, 
	as_of DATE, 
	outcome VARCHAR NOT NULL, 
	message VARCHAR NOT NULL, 
	started_at DATETIME NOT NULL, 
	finished_at DATETIME NOT NULL, 
	step_seconds JSON NOT NULL, 
	ordinal INTEGER NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(portfolio) REFERENCES portfolio (name)
);
INSERT INTO "run" VALUES(1,'core','scheduled','2023-02-03','published','Published decision 1, effective 2023-02-06.','2027-01-04 17:59:21.092835','2027-01-04 17:59:21.599742','{"fetch": 0.0710064089998923, "track": 0.07508793099987088, "rebalance": 0.12002426500112051}',1);
INSERT INTO "run" VALUES(2,'neutral','scheduled','2023-02-03','proposed','Decision 2 awaits approval.','2027-01-04 17:59:21.092842','2027-01-04 17:59:21.732047','{"fetch": 1.7906999346450903e-05, "track": 0.047117975998844486, "rebalance": 0.055733089000568725}',1);
INSERT INTO "run" VALUES(3,'funds','scheduled','2023-02-03','published','Published decision 3, effective 2023-02-06.','2027-01-04 17:59:21.092843','2027-01-04 17:59:21.882293','{"fetch": 8.642999091534875e-06, "track": 0.048207530000581755, "rebalance": 0.07971853699928033}',1);
INSERT INTO "run" VALUES(4,'core','manual','2023-02-03','published','Published decision 4, effective 2023-02-06.','2027-01-04 17:59:22.352505','2027-01-04 17:59:22.576722','{"fetch": 0.036236865000319085, "track": 0.08052194199990481, "rebalance": 0.059370013999796356}',2);
INSERT INTO "run" VALUES(5,'core','scheduled','2023-02-09','unchanged','No rebalance is due.','2027-01-04 17:59:32.427774','2027-01-04 17:59:32.872247','{"fetch": 0.07039074499880371, "track": 0.13053206599943223, "rebalance": 0.034993079001651495}',1);
INSERT INTO "run" VALUES(6,'neutral','scheduled','2023-02-09','proposed','Decision 5 awaits approval.','2027-01-04 17:59:32.427782','2027-01-04 17:59:33.145571','{"fetch": 1.6194999261642806e-05, "track": 0.08218904299974383, "rebalance": 0.16605843500110495}',2);
INSERT INTO "run" VALUES(7,'funds','scheduled','2023-02-09','unchanged','No rebalance is due.','2027-01-04 17:59:32.427783','2027-01-04 17:59:33.344823','{"fetch": 4.978001015842892e-06, "track": 0.07166635900102847, "rebalance": 0.02829150599973218}',1);
CREATE TABLE source_action (
	id INTEGER NOT NULL, 
	price_set VARCHAR NOT NULL, 
	ticker VARCHAR NOT NULL, 
	day DATE NOT NULL, 
	kind VARCHAR NOT NULL, 
	ratio FLOAT, 
	cash FLOAT, 
	into_ticker VARCHAR, 
	PRIMARY KEY (id)
);
INSERT INTO "source_action" VALUES(1,'files of core','E','2023-02-01','write_off',NULL,NULL,NULL);
CREATE TABLE source_note (
	price_set VARCHAR NOT NULL, 
	ticker VARCHAR NOT NULL, 
	day DATE NOT NULL, 
	detail VARCHAR NOT NULL, 
	PRIMARY KEY (price_set, ticker, day)
);
INSERT INTO "source_note" VALUES('files of core','E','2023-01-31','It was delisted with code 574 and no delisting return, so it is written off.');
CREATE TABLE target_weight (
	decision_id INTEGER NOT NULL, 
	ticker VARCHAR NOT NULL, 
	weight FLOAT NOT NULL, 
	previous_weight FLOAT NOT NULL, 
	risk_share FLOAT NOT NULL, expected_return FLOAT, benchmark_weight FLOAT, 
	PRIMARY KEY (decision_id, ticker), 
	FOREIGN KEY(decision_id) REFERENCES decision (id)
);
INSERT INTO "target_weight" VALUES(1,'A',2.80563706252561384513e-01,0.0,2.80563706252561384513e-01,NULL,NULL);
INSERT INTO "target_weight" VALUES(1,'B',3.456703257634479165e-01,0.0,3.45670325763447860989e-01,NULL,NULL);
INSERT INTO "target_weight" VALUES(1,'C',1.69001672635752109297e-01,0.0,1.69001672635752081541e-01,NULL,NULL);
INSERT INTO "target_weight" VALUES(1,'D',2.04764295348238478666e-01,0.0,2.04764295348238561933e-01,NULL,NULL);
INSERT INTO "target_weight" VALUES(2,'A',5.42887214920070929058e-02,0.0,5.48581889179999906969e-02,3.33529852945506466443e-01,NULL);
INSERT INTO "target_weight" VALUES(2,'B',0.00790054632370365,0.0,1.14077157010614334275e-03,1.207722603617293472e-01,NULL);
INSERT INTO "target_weight" VALUES(2,'C',1.06992946878422853784e-01,0.0,0.290021011678537,7.87055943225459686551e-01,NULL);
INSERT INTO "target_weight" VALUES(2,'D',-1.69182214694133636889e-01,0.0,0.653980027833357,-5.35808238943855763558e-01,NULL);
INSERT INTO "target_weight" VALUES(3,'A',0.6,0.0,5.46673427910326803491e-01,NULL,NULL);
INSERT INTO "target_weight" VALUES(3,'C',0.4,0.0,4.53326572089673140997e-01,NULL,NULL);
INSERT INTO "target_weight" VALUES(4,'A',2.63782051329883415746e-01,0.0,2.63782051329883415746e-01,NULL,NULL);
INSERT INTO "target_weight" VALUES(4,'B',3.79745445522154112527e-01,0.0,3.79745445522154168038e-01,NULL,NULL);
INSERT INTO "target_weight" VALUES(4,'C',1.50124625901107144887e-01,0.0,1.50124625901107117131e-01,NULL,NULL);
INSERT INTO "target_weight" VALUES(4,'D',2.06347877246855354593e-01,0.0,2.06347877246855382349e-01,NULL,NULL);
INSERT INTO "target_weight" VALUES(5,'A',-8.56286759746201914245e-02,5.34120900068525833459e-02,1.12522666274720434254e-01,-2.13631971023057670722e-01,NULL);
INSERT INTO "target_weight" VALUES(5,'B',1.17718394326913222691e-01,8.02860851657522141266e-03,1.59350466281501818022e-01,-5.79207990240373452733e-03,NULL);
INSERT INTO "target_weight" VALUES(5,'C',1.43215203100660243284e-01,1.1035486043864857486e-01,3.24265530373358146221e-01,1.58973780614740212158e+00,NULL);
INSERT INTO "target_weight" VALUES(5,'D',-1.75304921452953066385e-01,-1.69182644758769956672e-01,4.0386133707041949048e-01,-1.99495921681469651209e-01,NULL);
CREATE TABLE track_day (
	portfolio VARCHAR NOT NULL, 
	day DATE NOT NULL, 
	decision_id INTEGER, 
	daily_return FLOAT NOT NULL, 
	market_return FLOAT NOT NULL, 
	value FLOAT NOT NULL, 
	drawdown FLOAT NOT NULL, 
	cost FLOAT NOT NULL, 
	turnover FLOAT NOT NULL, 
	gross FLOAT NOT NULL, 
	net FLOAT NOT NULL, 
	drift FLOAT NOT NULL, 
	risk_21 FLOAT, 
	risk_63 FLOAT, 
	risk_252 FLOAT, 
	weights JSON, odd BOOLEAN, cash_return FLOAT, benchmark_return FLOAT, tracking_error_21 FLOAT, tracking_error_63 FLOAT, tracking_error_252 FLOAT, information_ratio_252 FLOAT, 
	PRIMARY KEY (portfolio, day), 
	FOREIGN KEY(decision_id) REFERENCES decision (id), 
	FOREIGN KEY(portfolio) REFERENCES portfolio (name)
);
INSERT INTO "track_day" VALUES('core','2023-02-06',4,-4.99999999999999901988e-04,0.0,0.9995,4.99999999999944932937e-04,4.99999999999999901988e-04,4.99999999999999944488e-01,9.99999999999999888977e-01,9.99999999999999888977e-01,0.0,NULL,NULL,NULL,'{"A": 0.2637820513298834, "B": 0.3797454455221541, "C": 0.15012462590110714, "D": 0.20634787724685535}',0,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "track_day" VALUES('core','2023-02-07',4,2.47650472598381909961e-03,3.21118747438076113098e-03,1.00197526647362078477e+00,0.0,0.0,0.0,8.99580245425880109522e-01,8.99580245425880109522e-01,4.79660194136201312176e-01,NULL,NULL,NULL,'{"A": 0.5619690305476893, "D": 0.3376112148781908}',0,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "track_day" VALUES('core','2023-02-08',4,7.51139764214414640264e-03,0.00717597956239352,1.00950150112769754251e+00,0.0,0.0,0.0,9.0032891458187980227e-01,9.0032891458187980227e-01,4.8003452871420115855e-01,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "track_day" VALUES('core','2023-02-09',4,-3.667895943386678681e-03,6.90591960369468793601e-05,1.00579875466686852192e+00,3.667895943386678681e-03,0.0,0.0,8.99961985554510679463e-01,8.99961985554510679463e-01,4.79851064200516486124e-01,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "track_day" VALUES('neutral','2023-02-06',2,-1.69182214694133599593e-04,0.0,9.99830817785305914213e-01,1.69182214694085786277e-04,1.69182214694133599593e-04,1.69182214694133609134e-01,3.38364429388267218268e-01,-5.55111512312578270211e-17,0.0,NULL,NULL,NULL,'{"A": 0.05428872149200709, "B": 0.00790054632370365, "C": 0.10699294687842285, "D": -0.16918221469413364}',0,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "track_day" VALUES('neutral','2023-02-07',2,1.32286812543025433797e-03,3.21118747438076113098e-03,1.00115346210497691004e+00,0.0,2.01407398445397194802e-06,0.0,3.39079800259330210732e-01,1.3231318704375360281e-03,1.7318118624691574911e-03,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "track_day" VALUES('neutral','2023-02-08',2,4.2870442665110530811e-04,0.00717597956239352,1.00158266102593840329e+00,0.0,2.0104563594576945096e-06,0.0,3.40610235456745624738e-01,1.75309519377825329643e-03,1.62279992803931582406e-03,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "track_day" VALUES('neutral','2023-02-09',2,0.000860049237609628,6.90591960369468793601e-05,1.00244407142995672899e+00,0.0,2.01700678727956796078e-06,0.0,3.40978203720846362312e-01,2.61291420330644029446e-03,2.18351865144406076524e-03,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "track_day" VALUES('funds','2023-02-06',3,-0.0005,0.0,0.9995,4.99999999999944932937e-04,0.0005,0.5,1.0,1.0,0.0,NULL,NULL,NULL,'{"A": 0.6, "C": 0.4}',0,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "track_day" VALUES('funds','2023-02-07',3,-3.00324637537618954752e-03,8.50235863657122781233e-04,9.96498255247811548507e-01,3.50174475218845149271e-03,0.0,0.0,1.0,1.0,9.2762161361679418281e-03,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "track_day" VALUES('funds','2023-02-08',3,8.0028377174568010588e-03,7.3051160294609340795e-03,1.00447306907028854894e+00,0.0,0.0,0.0,1.0,1.0,7.43162432064090050509e-03,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "track_day" VALUES('funds','2023-02-09',3,5.23244992986615642394e-04,2.03938913269752220003e-03,1.00499865457426951209e+00,0.0,0.0,0.0,1.0,1.0,1.13838694333938117431e-02,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE trading_freeze (
	portfolio VARCHAR NOT NULL, 
	ticker VARCHAR NOT NULL, 
	actor VARCHAR NOT NULL, 
	reason VARCHAR NOT NULL, 
	created_at DATETIME NOT NULL, 
	PRIMARY KEY (portfolio, ticker)
);
INSERT INTO "trading_freeze" VALUES('core','D','operator','example','2027-01-04 17:59:32.318207');
CREATE INDEX ix_comparison_portfolio ON comparison (portfolio);
CREATE UNIQUE INDEX one_instrument_a_ticker ON instrument (price_set, ticker);
CREATE INDEX decisions_by_status ON decision (portfolio, status, id);
CREATE INDEX ix_holdings_import_portfolio ON holdings_import (portfolio);
CREATE INDEX runs_by_outcome ON run (portfolio, outcome, id);
CREATE INDEX packs_by_shelf ON bar_pack (shelf, last_day, first_day, revision_id);
CREATE UNIQUE INDEX one_scheduled_decision_a_day ON decision (portfolio, as_of) WHERE triggered_by NOT IN ('manual', 'corrected') AND status <> 'expired';
CREATE VIEW portfolio_overview AS 
            SELECT p.name AS portfolio, p.active, p.source = 'simulated' AS simulated, p.calendar,
                   json_extract(p.settings, '$.mandate') AS mandate, json_extract(p.settings, '$.objective') AS objective,
                   json_extract(p.settings, '$.estimator.name') AS estimator,
                   CAST(json_extract(p.settings, '$.window') AS INTEGER) AS window_days,
                   p.tracked_on, p.priced_on, p.manual_deployment_id
            FROM portfolio p;
CREATE VIEW decision_history AS 
            SELECT d.portfolio, d.id AS decision_id, d.as_of, d.status, d.triggered_by, d.actor, d.reason,
                   d.published_at, d.effective_on, json_extract(d.settings, '$.estimator.name') AS estimator,
                   d.forecast_risk, d.turnover, d.first_purchase, d.beta, d.effective_positions,
                   (SELECT group_concat(value, ' ') FROM json_each(d.fallbacks)) AS fallbacks, (SELECT group_concat(value, ' ') FROM json_each(d.breaches)) AS breaches,
                   (SELECT group_concat(value, ' ') FROM json_each(d.notes)) AS notes
            FROM decision d;
CREATE VIEW weight_history AS 
            SELECT d.portfolio, d.id AS decision_id, d.as_of, d.effective_on,
                   w.ticker, w.weight, w.previous_weight, w.risk_share
            FROM decision d
            JOIN target_weight w ON w.decision_id = d.id
            WHERE d.status = 'published';
CREATE VIEW run_history AS 
            SELECT portfolio, id AS run_id, kind, as_of, outcome, message, started_at, finished_at FROM run;
CREATE VIEW latest_comparison AS
    SELECT c.portfolio, c.created_at, c.first_day, c.last_day, c.verdict,
           r.mandate, r.estimator, r.window_days, r.rank, r.realized_risk, r.forecast_risk,
           r.turnover, r.annual_return, r.effective_positions, r.gap_low, r.gap_high, r.failure,
           c.measure, c.recommendation, c.beaten,
           r.candidate, r.objective, r.measured, r.is_current, r.recommended, r.set_aside
    FROM comparison c
    JOIN comparison_row r ON r.comparison_id = c.id
    WHERE c.id = (SELECT max(id) FROM comparison WHERE portfolio = c.portfolio);
CREATE INDEX ix_account_portfolio ON account (portfolio);
CREATE UNIQUE INDEX one_reversal_an_entry ON journal_entry (account, reverses);
CREATE TRIGGER journal_no_update BEFORE update ON journal_entry BEGIN SELECT RAISE(ABORT, 'The journal is only appended to. Undo an entry with a reversal.'); END;
CREATE TRIGGER journal_no_delete BEFORE delete ON journal_entry BEGIN SELECT RAISE(ABORT, 'The journal is only appended to. Undo an entry with a reversal.'); END;
CREATE TRIGGER journal_no_replace BEFORE INSERT ON journal_entry WHEN EXISTS (SELECT 1 FROM journal_entry WHERE account = NEW.account AND id = NEW.id) OR EXISTS (SELECT 1 FROM journal_entry WHERE account = NEW.account AND reverses = NEW.reverses) BEGIN SELECT RAISE(ABORT, 'The journal is only appended to. Undo an entry with a reversal.'); END;
CREATE VIEW account_journal AS 
        SELECT e.account, e.id AS entry_id, e.day, e.kind, a.key AS ticker, NULL AS currency,
               a.value AS amount, e.derived, e.reverses, e.note, e.actor, e.reason, e.created_at
        FROM journal_entry e, json_each(e.shares) a
         UNION ALL 
        SELECT e.account, e.id AS entry_id, e.day, e.kind, NULL AS ticker, a.key AS currency,
               a.value AS amount, e.derived, e.reverses, e.note, e.actor, e.reason, e.created_at
        FROM journal_entry e, json_each(e.cash) a;
CREATE VIEW account_overview AS
        SELECT name AS account, portfolio, valued_on, value, drift, off_since, confirmed_on, problem
        FROM account WHERE active;
CREATE VIEW current_target_weights AS
    SELECT d.portfolio, w.ticker, w.weight, d.as_of, d.effective_on, d.id AS decision_id, d.published_at,
           EXISTS (
               SELECT 1 FROM trading_freeze f
               WHERE f.portfolio IN (d.portfolio, '') AND f.ticker IN (w.ticker, '')
           ) AS frozen,
           p.source = 'simulated' AS simulated
    FROM portfolio p
    JOIN decision d ON d.id = (SELECT max(id) FROM decision WHERE portfolio = p.name AND status = 'published')
    JOIN target_weight w ON w.decision_id = d.id
    WHERE p.active;
CREATE VIEW track_history AS
        SELECT t.portfolio, t.day, t.decision_id, t.daily_return, t.market_return, t.value, t.drawdown,
               t.cost, t.turnover, t.gross AS gross_exposure, t.net AS net_exposure, t.drift,
               t.risk_21 AS realized_risk_21, t.risk_63 AS realized_risk_63,
               t.risk_252 AS realized_risk_252, d.forecast_risk,
               t.benchmark_return, t.tracking_error_21, t.tracking_error_63, t.tracking_error_252, t.information_ratio_252,
               d.forecast_tracking_error, d.active_share
        FROM track_day t
        LEFT JOIN decision d ON d.id = t.decision_id;
CREATE UNIQUE INDEX one_notification_an_event ON notification (portfolio, receiver, "key");
CREATE INDEX waiting_notifications ON notification (portfolio) WHERE status = 'waiting';
COMMIT;

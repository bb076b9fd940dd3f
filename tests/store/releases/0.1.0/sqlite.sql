BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0003');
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
INSERT INTO "bar" VALUES(1,'2023-01-03',1,NULL,90.82,NULL,NULL);
INSERT INTO "bar" VALUES(1,'2023-01-04',1,1.00198194230347592537e-02,91.73,NULL,NULL);
INSERT INTO "bar" VALUES(1,'2023-01-05',1,0.00806715360296506,92.47,NULL,NULL);
INSERT INTO "bar" VALUES(1,'2023-01-06',1,-3.24429544717230733397e-04,92.44,NULL,NULL);
INSERT INTO "bar" VALUES(1,'2023-01-09',1,-1.18996105582003242062e-03,92.33,NULL,NULL);
INSERT INTO "bar" VALUES(1,'2023-01-10',1,-7.90642261453489147982e-03,91.6,NULL,NULL);
INSERT INTO "bar" VALUES(1,'2023-01-11',1,-1.26637554585152800612e-02,90.44,NULL,NULL);
INSERT INTO "bar" VALUES(1,'2023-01-12',1,2.39938080495356587107e-02,92.61,NULL,NULL);
INSERT INTO "bar" VALUES(1,'2023-01-13',1,-9.50221358384617520442e-03,91.73,NULL,NULL);
INSERT INTO "bar" VALUES(1,'2023-01-17',1,1.67884007413059421764e-02,93.27,NULL,NULL);
INSERT INTO "bar" VALUES(1,'2023-01-18',1,5.03913369786634923741e-03,93.74,NULL,NULL);
INSERT INTO "bar" VALUES(1,'2023-01-19',1,-5.65393641988476414184e-03,93.21,NULL,NULL);
INSERT INTO "bar" VALUES(1,'2023-01-20',1,1.51271322819441778051e-02,94.62,NULL,NULL);
INSERT INTO "bar" VALUES(1,'2023-01-23',1,1.80722891566265086993e-02,96.33,NULL,NULL);
INSERT INTO "bar" VALUES(1,'2023-01-24',1,-1.10038409633551603761e-02,95.27,NULL,NULL);
INSERT INTO "bar" VALUES(1,'2023-01-25',1,3.35887477694973846098e-03,95.59,NULL,NULL);
INSERT INTO "bar" VALUES(1,'2023-01-26',1,-5.54451302437497517416e-03,95.06,NULL,NULL);
INSERT INTO "bar" VALUES(1,'2023-01-27',1,2.19861140332422433374e-02,97.15,NULL,NULL);
INSERT INTO "bar" VALUES(1,'2023-01-30',1,-1.97632527020071835366e-02,95.23,NULL,NULL);
INSERT INTO "bar" VALUES(1,'2023-01-31',1,3.78032132731287440208e-03,95.59,NULL,NULL);
INSERT INTO "bar" VALUES(1,'2023-02-01',1,7.84600899675691465517e-03,96.34,NULL,NULL);
INSERT INTO "bar" VALUES(1,'2023-02-02',1,-2.0967407099854784569e-02,94.32,NULL,NULL);
INSERT INTO "bar" VALUES(1,'2023-02-03',1,-6.36132315521620306242e-03,93.72,NULL,NULL);
INSERT INTO "bar" VALUES(1,'2023-02-06',2,-1.16303883909517624672e-02,92.63,NULL,NULL);
INSERT INTO "bar" VALUES(1,'2023-02-07',2,6.58533952283280044071e-03,93.24,NULL,NULL);
INSERT INTO "bar" VALUES(1,'2023-02-08',4,-3.86100386100385328802e-03,92.88,NULL,NULL);
INSERT INTO "bar" VALUES(1,'2023-02-09',4,6.56761412575357361731e-03,93.49,NULL,NULL);
INSERT INTO "bar" VALUES(2,'2023-01-03',1,NULL,79.05,NULL,NULL);
INSERT INTO "bar" VALUES(2,'2023-01-04',1,1.21442125237192222186e-02,80.01,NULL,NULL);
INSERT INTO "bar" VALUES(2,'2023-01-05',1,-8.74890638670167142265e-03,79.31,NULL,NULL);
INSERT INTO "bar" VALUES(2,'2023-01-06',1,1.36174505106543275445e-02,80.39,NULL,NULL);
INSERT INTO "bar" VALUES(2,'2023-01-09',1,-5.72210473939538388776e-03,79.93,NULL,NULL);
INSERT INTO "bar" VALUES(2,'2023-01-10',1,-8.38233454272485634106e-03,79.26,NULL,NULL);
INSERT INTO "bar" VALUES(2,'2023-01-11',1,3.53267726469841392145e-03,79.54,NULL,NULL);
INSERT INTO "bar" VALUES(2,'2023-01-12',1,1.3075182298214693688e-02,80.58,NULL,NULL);
INSERT INTO "bar" VALUES(2,'2023-01-13',1,1.25341275750807668032e-02,81.59,NULL,NULL);
INSERT INTO "bar" VALUES(2,'2023-01-17',1,-1.27466601299179860262e-02,80.55,NULL,NULL);
INSERT INTO "bar" VALUES(2,'2023-01-18',1,1.86219739292381447626e-03,80.7,NULL,NULL);
INSERT INTO "bar" VALUES(2,'2023-01-19',1,-2.05700123915736332591e-02,79.04,NULL,NULL);
INSERT INTO "bar" VALUES(2,'2023-01-20',1,4.93421052631570766777e-03,79.43,NULL,NULL);
INSERT INTO "bar" VALUES(2,'2023-01-23',1,-4.02870451970294141119e-03,79.11,NULL,NULL);
INSERT INTO "bar" VALUES(2,'2023-01-24',1,-2.09834407786625432024e-02,77.45,NULL,NULL);
INSERT INTO "bar" VALUES(2,'2023-01-25',1,-1.00710135571336900639e-02,76.67,NULL,NULL);
INSERT INTO "bar" VALUES(2,'2023-01-26',1,7.82574670666447147482e-04,76.73,NULL,NULL);
INSERT INTO "bar" VALUES(2,'2023-01-27',1,4.69177635866024900224e-03,77.09,NULL,NULL);
INSERT INTO "bar" VALUES(2,'2023-01-30',1,-1.68634064080943613106e-02,75.79,NULL,NULL);
INSERT INTO "bar" VALUES(2,'2023-01-31',1,-4.74996701411789512548e-03,75.43,NULL,NULL);
INSERT INTO "bar" VALUES(2,'2023-02-01',1,-4.50749038843967220202e-03,75.09,NULL,NULL);
INSERT INTO "bar" VALUES(2,'2023-02-02',1,-1.8910640564655745166e-02,73.67,NULL,NULL);
INSERT INTO "bar" VALUES(2,'2023-02-03',1,1.00447943531967176511e-02,74.41,NULL,NULL);
INSERT INTO "bar" VALUES(2,'2023-02-06',2,-5.10684047843024124802e-03,74.03,NULL,NULL);
INSERT INTO "bar" VALUES(2,'2023-02-07',2,-0.00999594758881528,73.29,NULL,NULL);
INSERT INTO "bar" VALUES(2,'2023-02-08',4,-1.5008868877063874514e-02,72.19,NULL,NULL);
INSERT INTO "bar" VALUES(2,'2023-02-09',4,-8.58844715334539099416e-03,71.57,NULL,NULL);
INSERT INTO "bar" VALUES(3,'2023-01-03',1,NULL,53.4,NULL,NULL);
INSERT INTO "bar" VALUES(3,'2023-01-04',1,3.74531835205971219693e-04,53.42,NULL,NULL);
INSERT INTO "bar" VALUES(3,'2023-01-05',1,4.30550355672032480924e-03,53.65,NULL,NULL);
INSERT INTO "bar" VALUES(3,'2023-01-06',1,3.37371854613235377939e-02,55.46,NULL,NULL);
INSERT INTO "bar" VALUES(3,'2023-01-09',1,-1.44248106743599668888e-02,54.66,NULL,NULL);
INSERT INTO "bar" VALUES(3,'2023-01-10',1,-2.15879985364069160169e-02,53.48,NULL,NULL);
INSERT INTO "bar" VALUES(3,'2023-01-11',1,-1.72026925953626674825e-02,52.56,NULL,NULL);
INSERT INTO "bar" VALUES(3,'2023-01-12',1,-5.51750380517501692878e-03,52.27,NULL,NULL);
INSERT INTO "bar" VALUES(3,'2023-01-13',1,-1.1478859766596571923e-02,51.67,NULL,NULL);
INSERT INTO "bar" VALUES(3,'2023-01-17',1,1.12250822527577565068e-02,52.25,NULL,NULL);
INSERT INTO "bar" VALUES(3,'2023-01-18',1,5.93301435406701216379e-03,52.56,NULL,NULL);
INSERT INTO "bar" VALUES(3,'2023-01-19',1,-5.51750380517501692878e-03,52.27,NULL,NULL);
INSERT INTO "bar" VALUES(3,'2023-01-20',1,-3.21408073464702903621e-02,50.59,NULL,NULL);
INSERT INTO "bar" VALUES(3,'2023-01-23',1,1.69994069974304107262e-02,51.45,NULL,NULL);
INSERT INTO "bar" VALUES(3,'2023-01-24',1,-2.04081632653062561288e-02,50.4,NULL,NULL);
INSERT INTO "bar" VALUES(3,'2023-01-25',1,-3.17460317460305230241e-03,50.24,NULL,NULL);
INSERT INTO "bar" VALUES(3,'2023-01-26',1,-4.04060509554140523391e-02,48.21,NULL,NULL);
INSERT INTO "bar" VALUES(3,'2023-01-27',1,0.00435594275046669,48.42,NULL,NULL);
INSERT INTO "bar" VALUES(3,'2023-01-30',1,-3.15985130111524625817e-02,46.89,NULL,NULL);
INSERT INTO "bar" VALUES(3,'2023-01-31',1,1.91938579654493679527e-03,46.98,NULL,NULL);
INSERT INTO "bar" VALUES(3,'2023-02-01',1,0.0,46.98,NULL,NULL);
INSERT INTO "bar" VALUES(3,'2023-02-02',1,-3.34184759472115899825e-02,45.41,NULL,NULL);
INSERT INTO "bar" VALUES(3,'2023-02-03',1,7.46531600968949327068e-02,48.8,NULL,NULL);
INSERT INTO "bar" VALUES(3,'2023-02-06',2,3.27868852459034521018e-03,48.96,NULL,NULL);
INSERT INTO "bar" VALUES(3,'2023-02-07',2,-1.32761437908496260362e-02,48.31,NULL,NULL);
INSERT INTO "bar" VALUES(3,'2023-02-08',4,1.01428275719310789781e-02,48.8,NULL,NULL);
INSERT INTO "bar" VALUES(3,'2023-02-09',4,5.32786885245917218867e-03,49.06,NULL,NULL);
INSERT INTO "bar" VALUES(4,'2023-01-03',1,NULL,72.53,NULL,NULL);
INSERT INTO "bar" VALUES(4,'2023-01-04',1,1.29601544188611139674e-02,73.47,NULL,NULL);
INSERT INTO "bar" VALUES(4,'2023-01-05',1,4.76384919014560814787e-03,73.82,NULL,NULL);
INSERT INTO "bar" VALUES(4,'2023-01-06',1,1.17854240043349101085e-02,74.69,NULL,NULL);
INSERT INTO "bar" VALUES(4,'2023-01-09',1,-4.41826215022089741069e-03,74.36,NULL,NULL);
INSERT INTO "bar" VALUES(4,'2023-01-10',1,-3.52339967724584202102e-02,71.74,NULL,NULL);
INSERT INTO "bar" VALUES(4,'2023-01-11',1,-7.80596598829086385507e-03,71.18,NULL,NULL);
INSERT INTO "bar" VALUES(4,'2023-01-12',1,1.61562236583308038717e-02,72.33,NULL,NULL);
INSERT INTO "bar" VALUES(4,'2023-01-13',1,-1.79731784874870292867e-03,72.2,NULL,NULL);
INSERT INTO "bar" VALUES(4,'2023-01-17',1,-2.4653739612188418917e-02,70.42,NULL,NULL);
INSERT INTO "bar" VALUES(4,'2023-01-18',1,1.23544447600114626339e-02,71.29,NULL,NULL);
INSERT INTO "bar" VALUES(4,'2023-01-19',1,-1.58507504558845768727e-02,70.16,NULL,NULL);
INSERT INTO "bar" VALUES(4,'2023-01-20',1,3.56328392246285652333e-03,70.41,NULL,NULL);
INSERT INTO "bar" VALUES(4,'2023-01-23',1,0.0225820195994888,72.0,NULL,NULL);
INSERT INTO "bar" VALUES(4,'2023-01-24',1,2.05555555555556601632e-02,73.48,NULL,NULL);
INSERT INTO "bar" VALUES(4,'2023-01-25',1,-1.36091453456722577541e-02,72.48,NULL,NULL);
INSERT INTO "bar" VALUES(4,'2023-01-26',1,4.96688741721862392353e-03,72.84,NULL,NULL);
INSERT INTO "bar" VALUES(4,'2023-01-27',1,3.020318506315211593e-02,75.04,NULL,NULL);
INSERT INTO "bar" VALUES(4,'2023-01-30',1,-1.57249466950960536948e-02,73.86,NULL,NULL);
INSERT INTO "bar" VALUES(4,'2023-01-31',1,3.1139994584348240636e-03,74.09,NULL,NULL);
INSERT INTO "bar" VALUES(4,'2023-02-01',1,2.38898636793087870699e-02,75.86,NULL,NULL);
INSERT INTO "bar" VALUES(4,'2023-02-02',1,-3.98101766411810276125e-02,72.84,NULL,NULL);
INSERT INTO "bar" VALUES(4,'2023-02-03',1,6.17792421746292674811e-02,77.34,NULL,NULL);
INSERT INTO "bar" VALUES(4,'2023-02-06',2,-1.51280062063615661216e-02,76.17,NULL,NULL);
INSERT INTO "bar" VALUES(4,'2023-02-07',2,-1.19469607457003412775e-02,75.26,NULL,NULL);
INSERT INTO "bar" VALUES(4,'2023-02-08',4,1.75391974488439128521e-02,76.58,NULL,NULL);
INSERT INTO "bar" VALUES(4,'2023-02-09',4,3.00339514233494142558e-03,76.81,NULL,NULL);
CREATE TABLE comparison (
	id INTEGER NOT NULL, 
	portfolio VARCHAR NOT NULL, 
	first_day DATE NOT NULL, 
	last_day DATE NOT NULL, 
	verdict VARCHAR NOT NULL, 
	created_at DATETIME NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "comparison" VALUES(1,'core','2023-01-26','2023-02-09','Under long_only, sample on 15 days realised the least risk, 14.42%, but fewer than 126 days are too few to tell its lead from noise.','2027-01-02 08:20:14.612083');
CREATE TABLE comparison_row (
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
	PRIMARY KEY (comparison_id, mandate, estimator, window_days), 
	FOREIGN KEY(comparison_id) REFERENCES comparison (id)
);
INSERT INTO "comparison_row" VALUES(1,'long_only','sample',15,1,1.4422370615747967526e-01,1.87257624147032092354e-01,7.64320162434935779227e-02,-5.72937397986755470036e-01,2.50806434091021124288e+00,2.55970962913961708196e-01,NULL,NULL,0,NULL);
INSERT INTO "comparison_row" VALUES(1,'long_only','ledoit_wolf',15,2,2.08423967675847726654e-01,2.02416309272230865445e-01,9.57439050853674256114e-02,-3.27463358233924584084e-01,3.65873619195726,4.979230778901173049e-01,NULL,NULL,0,NULL);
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
	forecast_risk FLOAT NOT NULL, 
	predicted_risk FLOAT NOT NULL, 
	turnover FLOAT NOT NULL, 
	first_purchase BOOLEAN NOT NULL, 
	beta FLOAT NOT NULL, 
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
	frozen_at_execution JSON, 
	PRIMARY KEY (id), 
	FOREIGN KEY(portfolio) REFERENCES portfolio (name), 
	UNIQUE (request_id)
);
INSERT INTO "decision" VALUES(1,'core','2023-02-03','first','The portfolio had no targets.','scheduler',NULL,'2027-01-02 08:20:13.863920','0.1.0',2.5440894688279153124e-01,1.80791217974472312457e-01,0.5,1,7.4873254014719714533e-01,3.22771371953992769476e+00,NULL,'{}','{}','{}','[]','[]','[]','[]','{"schedule": "weekly", "execution_lag": 1, "drift_trigger": null, "risk_trigger": null, "cooldown_days": 5, "objective": "min_variance", "mandate": "long_only", "risk_aversion": 50.0, "expected_returns": "historical", "penalty": null, "max_holdings": null, "max_weight": 0.5, "max_gross": null, "bounds": {}, "no_short": [], "group_bounds": {}, "beta_band": null, "net_band": null, "max_turnover": null, "turnover_penalty": 0.0, "risk_target": null, "do_not_trade": [], "estimator": {"name": "ledoit_wolf"}, "window": 15, "expanding": false, "min_history": null, "max_unpriced": 0.25, "most_liquid": null, "liquidity_window": 252, "membership": null, "groups": null, "signals": null, "cost_bps": 5.0, "borrow_bps": 0.0, "risk_free_rate": 0.0}','{"source": "files", "price_set": "files of core", "calendar": "XNYS", "universe": ["A", "B", "C", "D"], "others": [], "market": null, "first_day": "2022-03-28", "as_of": "2023-02-03", "revision": 1, "references": {}, "outages": {"failed": {}, "unknown": {}}, "frozen": []}','2023-02-08','superseded','2027-01-02 08:20:13.868118','2023-02-06',NULL);
INSERT INTO "decision" VALUES(2,'neutral','2023-02-03','first','The portfolio had no targets.','scheduler',NULL,'2027-01-02 08:20:13.914960','0.1.0',9.1344420205873536056e-02,7.25582735795303607195e-02,2.6659072122806831695e-01,1,4.47833243302417237981e-17,3.95178896765520404343e+00,NULL,'{}','{}','{}','[]','[]','[]','[]','{"schedule": "daily", "execution_lag": 1, "drift_trigger": null, "risk_trigger": null, "cooldown_days": 5, "objective": "mean_variance", "mandate": "market_neutral", "risk_aversion": 50.0, "expected_returns": "historical", "penalty": null, "max_holdings": null, "max_weight": null, "max_gross": null, "bounds": {}, "no_short": [], "group_bounds": {}, "beta_band": null, "net_band": null, "max_turnover": null, "turnover_penalty": 0.0, "risk_target": null, "do_not_trade": [], "estimator": {"name": "ledoit_wolf"}, "window": 15, "expanding": false, "min_history": null, "max_unpriced": 0.25, "most_liquid": null, "liquidity_window": 252, "membership": null, "groups": null, "signals": null, "cost_bps": 5.0, "borrow_bps": 0.0, "risk_free_rate": 0.0}','{"source": "files", "price_set": "files of core", "calendar": "XNYS", "universe": ["A", "B", "C", "D"], "others": [], "market": null, "first_day": "2022-03-28", "as_of": "2023-02-03", "revision": 1, "references": {}, "outages": {"failed": {}, "unknown": {}}, "frozen": []}','2023-02-08','published','2027-01-02 08:20:14.068779','2023-02-06','[]');
INSERT INTO "decision" VALUES(3,'core','2023-02-03','manual','example','operator',NULL,'2027-01-02 08:20:14.147497','0.1.0',2.5440894688279153124e-01,1.80791217974472312457e-01,0.5,1,7.4873254014719714533e-01,3.22771371953992769476e+00,NULL,'{}','{}','{}','[]','[]','[]','[]','{"schedule": "weekly", "execution_lag": 1, "drift_trigger": null, "risk_trigger": null, "cooldown_days": 5, "objective": "min_variance", "mandate": "long_only", "risk_aversion": 50.0, "expected_returns": "historical", "penalty": null, "max_holdings": null, "max_weight": 0.5, "max_gross": null, "bounds": {}, "no_short": [], "group_bounds": {}, "beta_band": null, "net_band": null, "max_turnover": null, "turnover_penalty": 0.0, "risk_target": null, "do_not_trade": [], "estimator": {"name": "ledoit_wolf"}, "window": 15, "expanding": false, "min_history": null, "max_unpriced": 0.25, "most_liquid": null, "liquidity_window": 252, "membership": null, "groups": null, "signals": null, "cost_bps": 5.0, "borrow_bps": 0.0, "risk_free_rate": 0.0}','{"source": "files", "price_set": "files of core", "calendar": "XNYS", "universe": ["A", "B", "C", "D"], "others": [], "market": null, "first_day": "2022-03-28", "as_of": "2023-02-03", "revision": 1, "references": {}, "outages": {"failed": {}, "unknown": {}}, "frozen": []}','2023-02-08','published','2027-01-02 08:20:14.151825','2023-02-06','[]');
INSERT INTO "decision" VALUES(4,'neutral','2023-02-09','calendar','The schedule fell due.','scheduler',NULL,'2027-01-02 08:20:14.458044','0.1.0',1.12530696849540784443e-01,8.24236951610562845749e-02,5.38693644809365643211e-02,0,-1.20489055357899890763e-16,3.78711025877120954774e+00,NULL,'{}','{}','{}','[]','[]','[]','[]','{"schedule": "daily", "execution_lag": 1, "drift_trigger": null, "risk_trigger": null, "cooldown_days": 5, "objective": "mean_variance", "mandate": "market_neutral", "risk_aversion": 50.0, "expected_returns": "historical", "penalty": null, "max_holdings": null, "max_weight": null, "max_gross": null, "bounds": {}, "no_short": [], "group_bounds": {}, "beta_band": null, "net_band": null, "max_turnover": null, "turnover_penalty": 0.0, "risk_target": null, "do_not_trade": [], "estimator": {"name": "ledoit_wolf"}, "window": 15, "expanding": false, "min_history": null, "max_unpriced": 0.25, "most_liquid": null, "liquidity_window": 252, "membership": null, "groups": null, "signals": null, "cost_bps": 5.0, "borrow_bps": 0.0, "risk_free_rate": 0.0}','{"source": "files", "price_set": "files of core", "calendar": "XNYS", "universe": ["A", "B", "C", "D"], "others": [], "market": null, "first_day": "2022-04-01", "as_of": "2023-02-09", "revision": 4, "references": {}, "outages": {"failed": {}, "unknown": {}}, "frozen": []}','2023-02-14','proposed',NULL,NULL,NULL);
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
	unmanaged JSON NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(portfolio) REFERENCES portfolio (name)
);
INSERT INTO "holdings_import" VALUES(1,'core','2023-02-07','2027-01-02 08:20:14.241959',2,500.0,'{"A": 30.0, "D": 20.0}','{"A": 93.24, "D": 75.26}','{}','{}');
CREATE TABLE instrument (
	id INTEGER NOT NULL, 
	price_set VARCHAR NOT NULL, 
	ticker VARCHAR NOT NULL, 
	currency VARCHAR, 
	fetched_from DATE NOT NULL, 
	first_day DATE, 
	last_day DATE, 
	PRIMARY KEY (id)
);
INSERT INTO "instrument" VALUES(1,'files of core','A',NULL,'2022-03-28','2023-01-03','2023-02-09');
INSERT INTO "instrument" VALUES(2,'files of core','B',NULL,'2022-03-28','2023-01-03','2023-02-09');
INSERT INTO "instrument" VALUES(3,'files of core','C',NULL,'2022-03-28','2023-01-03','2023-02-09');
INSERT INTO "instrument" VALUES(4,'files of core','D',NULL,'2022-03-28','2023-01-03','2023-02-09');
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
INSERT INTO "operator_action" VALUES(1,'approve','neutral','decision 2','operator','example','2027-01-02 08:20:14.068972');
INSERT INTO "operator_action" VALUES(2,'import holdings','core','2 positions on 2023-02-07','operator','example','2027-01-02 08:20:14.245684');
INSERT INTO "operator_action" VALUES(3,'correct price',NULL,'B on 2023-02-02 to 74.67','operator','example','2027-01-02 08:20:14.310089');
INSERT INTO "operator_action" VALUES(4,'freeze','core','D in core','operator','example','2027-01-02 08:20:14.324147');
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
	manual_deployment_id VARCHAR, 
	PRIMARY KEY (name)
);
INSERT INTO "portfolio" VALUES('core','/srv/rebalancer/rebalancer.toml',1,'files','files of core','XNYS',60,'{"schedule": "weekly", "execution_lag": 1, "drift_trigger": null, "risk_trigger": null, "cooldown_days": 5, "objective": "min_variance", "mandate": "long_only", "risk_aversion": 50.0, "expected_returns": "historical", "penalty": null, "max_holdings": null, "max_weight": 0.5, "max_gross": null, "bounds": {}, "no_short": [], "group_bounds": {}, "beta_band": null, "net_band": null, "max_turnover": null, "turnover_penalty": 0.0, "risk_target": null, "do_not_trade": [], "estimator": {"name": "ledoit_wolf"}, "window": 15, "expanding": false, "min_history": null, "max_unpriced": 0.25, "most_liquid": null, "liquidity_window": 252, "membership": null, "groups": null, "signals": null, "cost_bps": 5.0, "borrow_bps": 0.0, "risk_free_rate": 0.0, "calendar": "XNYS", "guards": {"max_turnover": null, "turnover_days": 21, "max_position": null, "max_gross": null, "max_forecast_risk": null}, "require_approval": false, "proposal_days": 3, "orders": {"lot_size": 1, "lots": {}, "cash_reserve": 0.0, "fee": 0.0, "fee_bps": 0.0, "min_order": 0.0}, "compare": null}','2027-01-02 08:20:13.824846',4,'2023-02-09',NULL,'2023-02-09',0,0,'{"A": 0.579375735916875, "D": 0.3173376851411928}',NULL,'{"position": 0.07937573591687497, "net": 0.10328657894193216, "gross": 0.0}','2023-02-09 21:00:00.000000','2023-02-10 21:00:00.000000','2023-02-10 21:00:00.000000',NULL);
INSERT INTO "portfolio" VALUES('neutral','/srv/rebalancer/rebalancer.toml',1,'files','files of core','XNYS',60,'{"schedule": "daily", "execution_lag": 1, "drift_trigger": null, "risk_trigger": null, "cooldown_days": 5, "objective": "mean_variance", "mandate": "market_neutral", "risk_aversion": 50.0, "expected_returns": "historical", "penalty": null, "max_holdings": null, "max_weight": null, "max_gross": null, "bounds": {}, "no_short": [], "group_bounds": {}, "beta_band": null, "net_band": null, "max_turnover": null, "turnover_penalty": 0.0, "risk_target": null, "do_not_trade": [], "estimator": {"name": "ledoit_wolf"}, "window": 15, "expanding": false, "min_history": null, "max_unpriced": 0.25, "most_liquid": null, "liquidity_window": 252, "membership": null, "groups": null, "signals": null, "cost_bps": 5.0, "borrow_bps": 0.0, "risk_free_rate": 0.0, "calendar": "XNYS", "guards": {"max_turnover": null, "turnover_days": 21, "max_position": null, "max_gross": null, "max_forecast_risk": null}, "require_approval": true, "proposal_days": 3, "orders": {"lot_size": 1, "lots": {}, "cash_reserve": 0.0, "fee": 0.0, "fee_bps": 0.0, "min_order": 0.0}, "compare": null}','2027-01-02 08:20:13.889213',4,'2023-02-09',NULL,'2023-02-09',0,0,'{"A": 0.1129958033677416, "B": -0.1252935787310752, "C": -0.13557279081320228, "D": 0.154225283433358}',NULL,'{"position": 0.0, "net": 0.006354717256822129, "gross": 0.0}','2023-02-09 21:00:00.000000','2023-02-10 21:00:00.000000','2023-02-10 21:00:00.000000',NULL);
CREATE TABLE revision (
	id INTEGER NOT NULL, 
	price_set VARCHAR NOT NULL, 
	first_day DATE, 
	created_at DATETIME NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "revision" VALUES(1,'files of core',NULL,'2027-01-02 08:20:13.815775');
INSERT INTO "revision" VALUES(2,'files of core','2023-02-06','2027-01-02 08:20:14.210742');
INSERT INTO "revision" VALUES(3,'files of core','2023-02-02','2027-01-02 08:20:14.309166');
INSERT INTO "revision" VALUES(4,'files of core','2023-02-08','2027-01-02 08:20:14.366525');
CREATE TABLE ruling (
	revision_id INTEGER NOT NULL, 
	ticker VARCHAR NOT NULL, 
	day DATE NOT NULL, 
	action VARCHAR NOT NULL, 
	price FLOAT, 
	PRIMARY KEY (revision_id), 
	FOREIGN KEY(revision_id) REFERENCES revision (id)
);
INSERT INTO "ruling" VALUES(3,'B','2023-02-02','correct',74.67);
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
INSERT INTO "run" VALUES(1,'core','scheduled','2023-02-03','published','Published decision 1, effective 2023-02-06.','2027-01-02 08:20:13.768911','2027-01-02 08:20:13.870598','{"fetch": 0.049960290999479184, "track": 0.023428460999639356, "rebalance": 0.028109677999964333}',1);
INSERT INTO "run" VALUES(2,'neutral','scheduled','2023-02-03','proposed','Decision 2 awaits approval. Review it with `rebalancer explain neutral`, then approve or reject it.','2027-01-02 08:20:13.876094','2027-01-02 08:20:13.917707','{"fetch": 0.01182641200011858, "track": 0.014263249000578071, "rebalance": 0.015315175000068848}',1);
INSERT INTO "run" VALUES(3,'core','manual','2023-02-03','published','Published decision 3, effective 2023-02-06.','2027-01-02 08:20:14.082942','2027-01-02 08:20:14.154178','{"fetch": 0.033411398999305675, "track": 0.017515750999336888, "rebalance": 0.02011790300002758}',2);
INSERT INTO "run" VALUES(4,'core','scheduled','2023-02-09','unchanged','No rebalance is due.','2027-01-02 08:20:14.340403','2027-01-02 08:20:14.406821','{"fetch": 0.02837945999999647, "track": 0.022591304999878048, "rebalance": 0.01527522600008524}',1);
INSERT INTO "run" VALUES(5,'neutral','scheduled','2023-02-09','proposed','Decision 4 awaits approval. Review it with `rebalancer explain neutral`, then approve or reject it.','2027-01-02 08:20:14.411707','2027-01-02 08:20:14.461322','{"fetch": 0.011884989999998652, "track": 0.016806164000627177, "rebalance": 0.02076323399978719}',2);
CREATE TABLE target_weight (
	decision_id INTEGER NOT NULL, 
	ticker VARCHAR NOT NULL, 
	weight FLOAT NOT NULL, 
	previous_weight FLOAT NOT NULL, 
	risk_share FLOAT NOT NULL, 
	PRIMARY KEY (decision_id, ticker), 
	FOREIGN KEY(decision_id) REFERENCES decision (id)
);
INSERT INTO "target_weight" VALUES(1,'A',3.60982733993569393504e-01,0.0,3.60982733993569337993e-01);
INSERT INTO "target_weight" VALUES(1,'B',3.83046929482627696028e-01,0.0,3.83046929482627696028e-01);
INSERT INTO "target_weight" VALUES(1,'C',1.2459925328687224133e-01,0.0,1.2459925328687224133e-01);
INSERT INTO "target_weight" VALUES(1,'D',1.31371083236930696891e-01,0.0,1.31371083236930724646e-01);
INSERT INTO "target_weight" VALUES(2,'A',1.12672373586734597683e-01,0.0,1.69018839724493219467e-01);
INSERT INTO "target_weight" VALUES(2,'B',-1.30429001976267333606e-01,0.0,1.86432035617381475223e-01);
INSERT INTO "target_weight" VALUES(2,'C',-1.36161719251801038854e-01,0.0,3.07656298583971032911e-01);
INSERT INTO "target_weight" VALUES(2,'D',1.53918347641333663755e-01,0.0,3.36892826074154327908e-01);
INSERT INTO "target_weight" VALUES(3,'A',3.60982733993569393504e-01,0.0,3.60982733993569337993e-01);
INSERT INTO "target_weight" VALUES(3,'B',3.83046929482627696028e-01,0.0,3.83046929482627696028e-01);
INSERT INTO "target_weight" VALUES(3,'C',1.2459925328687224133e-01,0.0,1.2459925328687224133e-01);
INSERT INTO "target_weight" VALUES(3,'D',1.31371083236930696891e-01,0.0,1.31371083236930724646e-01);
INSERT INTO "target_weight" VALUES(4,'A',1.2039664336527916566e-01,1.12995803367741606826e-01,1.49546888335118144386e-01);
INSERT INTO "target_weight" VALUES(4,'B',-1.13415351415212029007e-01,-1.25293578731075189169e-01,8.22148087480729233833e-02);
INSERT INTO "target_weight" VALUES(4,'C',-1.92619513922549945306e-01,-1.35572790813202281867e-01,4.40102413371520284623e-01);
INSERT INTO "target_weight" VALUES(4,'D',1.85638221972482753141e-01,0.154225283433358,3.28135889545288661484e-01);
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
	weights JSON, 
	PRIMARY KEY (portfolio, day), 
	FOREIGN KEY(decision_id) REFERENCES decision (id), 
	FOREIGN KEY(portfolio) REFERENCES portfolio (name)
);
INSERT INTO "track_day" VALUES('core','2023-02-06',3,-0.0005,0.0,0.9995,4.99999999999944932937e-04,0.0005,0.5,1.0,1.0,0.0,NULL,NULL,NULL,'{"A": 0.3609827339935694, "B": 0.3830469294826277, "C": 0.12459925328687224, "D": 0.1313710832369307}');
INSERT INTO "track_day" VALUES('core','2023-02-07',3,-0.00467540594335758,-7.15842815063311155299e-03,9.94826931759614119243e-01,5.17306824038588075609e-03,0.0,0.0,8.95885390638014422748e-01,8.95885390638014422748e-01,4.55588878088507120978e-01,NULL,NULL,NULL,'{"A": 0.5824587706146926, "D": 0.3134266200233217}');
INSERT INTO "track_day" VALUES('core','2023-02-08',3,3.24837581209402870285e-03,2.20303807067681600706e-03,9.98058503501961791215e-01,1.94149649803820878446e-03,0.0,0.0,0.896222498962225,0.896222498962225,4.55757432250612382063e-01,NULL,NULL,NULL,NULL);
INSERT INTO "track_day" VALUES('core','2023-02-09',3,4.75300954753010707065e-03,1.57760774180057405935e-03,1.00280228509810021009e+00,0.0,0.0,0.0,8.96713421058067838842e-01,8.96713421058067838842e-01,4.56002893298533829025e-01,NULL,NULL,NULL,NULL);
INSERT INTO "track_day" VALUES('neutral','2023-02-06',2,-2.66590721228068296133e-04,0.0,0.999733409278772,2.66590721228032734302e-04,2.66590721228068296133e-04,2.6659072122806831695e-01,5.331814424561366339e-01,-1.11022302462515654042e-16,0.0,NULL,NULL,NULL,'{"A": 0.1126723735867346, "B": -0.13042900197626733, "C": -0.13616171925180104, "D": 0.15391834764133366}');
INSERT INTO "track_day" VALUES('neutral','2023-02-07',2,2.01459340901033456816e-03,-7.15842815063311155299e-03,1.00174746561587246773e+00,0.0,0.0,0.0,5.27909584632568096296e-01,2.01054298236957645559e-03,3.14989030226127397771e-03,NULL,NULL,NULL,NULL);
INSERT INTO "track_day" VALUES('neutral','2023-02-08',2,2.79911404611343783699e-03,2.20303807067681600706e-03,1.0045514710175365014e+00,0.0,0.0,0.0,5.28082261154037557737e-01,4.79623182860323266085e-03,2.63588468180329937862e-03,NULL,NULL,NULL,NULL);
INSERT INTO "track_day" VALUES('neutral','2023-02-09',2,1.56845250038961658844e-03,1.57760774180057405935e-03,1.00612706228402393193e+00,0.0,0.0,0.0,0.528087456345377,6.3547172568221375194e-03,3.17735862841112687293e-03,NULL,NULL,NULL,NULL);
CREATE TABLE trading_freeze (
	portfolio VARCHAR NOT NULL, 
	ticker VARCHAR NOT NULL, 
	actor VARCHAR NOT NULL, 
	reason VARCHAR NOT NULL, 
	created_at DATETIME NOT NULL, 
	PRIMARY KEY (portfolio, ticker)
);
INSERT INTO "trading_freeze" VALUES('core','D','operator','example','2027-01-02 08:20:14.326196');
CREATE INDEX ix_comparison_portfolio ON comparison (portfolio);
CREATE UNIQUE INDEX one_instrument_a_ticker ON instrument (price_set, ticker);
CREATE INDEX decisions_by_status ON decision (portfolio, status, id);
CREATE UNIQUE INDEX one_scheduled_decision_a_day ON decision (portfolio, as_of) WHERE triggered_by <> 'manual';
CREATE INDEX ix_holdings_import_portfolio ON holdings_import (portfolio);
CREATE INDEX runs_by_outcome ON run (portfolio, outcome, id);
CREATE VIEW current_target_weights AS
        SELECT d.portfolio, w.ticker, w.weight, d.as_of, d.effective_on, d.id AS decision_id, d.published_at,
               EXISTS (
                   SELECT 1 FROM trading_freeze f
                   WHERE f.portfolio IN (d.portfolio, '') AND f.ticker IN (w.ticker, '')
               ) AS frozen,
               p.source = 'simulated' AS simulated
        FROM portfolio p
        JOIN decision d ON d.id = (
            SELECT max(id) FROM decision WHERE portfolio = p.name AND status = 'published'
        )
        JOIN target_weight w ON w.decision_id = d.id;
CREATE VIEW portfolio_overview AS 
            SELECT p.name AS portfolio, p.active, p.source = 'simulated' AS simulated, p.calendar,
                   json_extract(p.settings, '$.mandate') AS mandate, json_extract(p.settings, '$.objective') AS objective,
                   json_extract(p.settings, '$.estimator.name') AS estimator,
                   CAST(json_extract(p.settings, '$.window') AS INTEGER) AS window_days,
                   p.tracked_on, p.priced_on, p.manual_deployment_id
            FROM portfolio p;
CREATE VIEW track_history AS 
            SELECT t.portfolio, t.day, t.decision_id, t.daily_return, t.market_return, t.value, t.drawdown,
                   t.cost, t.turnover, t.gross AS gross_exposure, t.net AS net_exposure, t.drift,
                   t.risk_21 AS realized_risk_21, t.risk_63 AS realized_risk_63,
                   t.risk_252 AS realized_risk_252, d.forecast_risk
            FROM track_day t
            LEFT JOIN decision d ON d.id = t.decision_id;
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
                   r.turnover, r.annual_return, r.effective_positions, r.gap_low, r.gap_high, r.failure
            FROM comparison c
            JOIN comparison_row r ON r.comparison_id = c.id
            WHERE c.id = (SELECT max(id) FROM comparison WHERE portfolio = c.portfolio);
COMMIT;

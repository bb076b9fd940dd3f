SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE FUNCTION public.refuse_journal_change() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN RAISE EXCEPTION 'The journal is only appended to. Undo an entry with a reversal.'; END $$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.account (
    name character varying NOT NULL,
    portfolio character varying NOT NULL,
    active boolean NOT NULL,
    valued_on date,
    value double precision,
    drift double precision,
    off_since date,
    confirmed_on date,
    problem character varying,
    refused_on date,
    refusal character varying,
    priced json NOT NULL
);
CREATE TABLE public.account_checkpoint (
    account character varying NOT NULL,
    content character varying NOT NULL
);
CREATE TABLE public.journal_entry (
    account character varying NOT NULL,
    id integer NOT NULL,
    day date NOT NULL,
    kind character varying NOT NULL,
    shares json NOT NULL,
    cash json NOT NULL,
    key character varying NOT NULL,
    note character varying NOT NULL,
    detail json NOT NULL,
    derived boolean NOT NULL,
    reverses integer,
    actor character varying NOT NULL,
    reason character varying NOT NULL,
    created_at timestamp with time zone NOT NULL
);
CREATE VIEW public.account_journal AS
 SELECT e.account,
    e.id AS entry_id,
    e.day,
    e.kind,
    a.key AS ticker,
    NULL::text AS currency,
    (a.value)::numeric AS amount,
    e.derived,
    e.reverses,
    e.note,
    e.actor,
    e.reason,
    e.created_at
   FROM public.journal_entry e,
    LATERAL json_each_text(e.shares) a(key, value)
UNION ALL
 SELECT e.account,
    e.id AS entry_id,
    e.day,
    e.kind,
    NULL::text AS ticker,
    a.key AS currency,
    (a.value)::numeric AS amount,
    e.derived,
    e.reverses,
    e.note,
    e.actor,
    e.reason,
    e.created_at
   FROM public.journal_entry e,
    LATERAL json_each_text(e.cash) a(key, value);
CREATE VIEW public.account_overview AS
 SELECT account.name AS account,
    account.portfolio,
    account.valued_on,
    account.value,
    account.drift,
    account.off_since,
    account.confirmed_on,
    account.problem
   FROM public.account
  WHERE account.active;
CREATE TABLE public.alembic_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.bar (
    instrument_id integer NOT NULL,
    day date NOT NULL,
    revision_id integer NOT NULL,
    total_return double precision,
    close double precision,
    volume double precision,
    split double precision
);
CREATE TABLE public.bar_pack (
    id integer NOT NULL,
    shelf integer NOT NULL,
    revision_id integer NOT NULL,
    first_day date NOT NULL,
    last_day date NOT NULL,
    facts character varying NOT NULL,
    bars bytea NOT NULL
);
ALTER TABLE ONLY public.bar_pack ALTER COLUMN bars SET STORAGE EXTERNAL;
CREATE SEQUENCE public.bar_pack_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.bar_pack_id_seq OWNED BY public.bar_pack.id;
CREATE TABLE public.borrowing_fee (
    portfolio character varying NOT NULL,
    day date NOT NULL,
    bps json NOT NULL
);
CREATE TABLE public.comparison (
    id integer NOT NULL,
    portfolio character varying NOT NULL,
    first_day date NOT NULL,
    last_day date NOT NULL,
    verdict character varying NOT NULL,
    created_at timestamp with time zone NOT NULL,
    measure character varying DEFAULT 'realized_risk'::character varying NOT NULL,
    recommendation character varying,
    beaten boolean
);
CREATE SEQUENCE public.comparison_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.comparison_id_seq OWNED BY public.comparison.id;
CREATE TABLE public.comparison_row (
    comparison_id integer NOT NULL,
    mandate character varying NOT NULL,
    estimator character varying NOT NULL,
    window_days integer NOT NULL,
    rank integer,
    realized_risk double precision,
    forecast_risk double precision,
    turnover double precision,
    annual_return double precision,
    effective_positions double precision,
    relative_reliability double precision,
    gap_low double precision,
    gap_high double precision,
    waits integer,
    failure character varying,
    candidate character varying DEFAULT ''::character varying NOT NULL,
    objective character varying,
    is_current boolean,
    recommended boolean,
    set_aside character varying,
    measured double precision
);
CREATE TABLE public.console_credential (
    digest character varying NOT NULL,
    kind character varying NOT NULL,
    user_name character varying,
    label character varying NOT NULL,
    created_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone NOT NULL
);
CREATE TABLE public.console_user (
    name character varying NOT NULL,
    role character varying NOT NULL,
    password_hash character varying,
    created_at timestamp with time zone NOT NULL
);
CREATE TABLE public.decision (
    id integer NOT NULL,
    portfolio character varying NOT NULL,
    as_of date NOT NULL,
    triggered_by character varying NOT NULL,
    reason character varying NOT NULL,
    actor character varying NOT NULL,
    request_id character varying,
    created_at timestamp with time zone NOT NULL,
    code_version character varying NOT NULL,
    forecast_risk double precision,
    predicted_risk double precision,
    turnover double precision NOT NULL,
    first_purchase boolean NOT NULL,
    beta double precision,
    effective_positions double precision NOT NULL,
    penalty_strength double precision,
    excluded json NOT NULL,
    kept json NOT NULL,
    exits json NOT NULL,
    notes json NOT NULL,
    fallbacks json NOT NULL,
    binding json NOT NULL,
    breaches json NOT NULL,
    settings json NOT NULL,
    inputs json NOT NULL,
    expires_after date,
    status character varying NOT NULL,
    published_at timestamp with time zone,
    effective_on date,
    frozen_at_execution json,
    doubts json DEFAULT '[]'::json NOT NULL,
    forecast_tracking_error double precision,
    active_share double precision,
    views json DEFAULT '[]'::json NOT NULL,
    expected_cost double precision,
    expected_costs json
);
CREATE TABLE public.portfolio (
    name character varying NOT NULL,
    config_path character varying NOT NULL,
    active boolean NOT NULL,
    source character varying NOT NULL,
    price_set character varying NOT NULL,
    calendar character varying NOT NULL,
    run_delay_minutes integer NOT NULL,
    settings json NOT NULL,
    created_at timestamp with time zone NOT NULL,
    revision_id integer NOT NULL,
    tracked_on date,
    final_until date,
    priced_on date,
    unpriced_tickers integer NOT NULL,
    suspect_tickers integer NOT NULL,
    weights json NOT NULL,
    beta double precision,
    limit_excess json NOT NULL,
    priced_close timestamp with time zone,
    next_price_close timestamp with time zone,
    next_run_close timestamp with time zone,
    manual_deployment_id character varying,
    actions json DEFAULT '[]'::json NOT NULL,
    doubts json DEFAULT '[]'::json NOT NULL,
    held_fetch character varying,
    restatement json,
    basis character varying DEFAULT ''::character varying NOT NULL,
    currency_exposure json DEFAULT '{}'::json NOT NULL,
    active_share double precision
);
CREATE TABLE public.target_weight (
    decision_id integer NOT NULL,
    ticker character varying NOT NULL,
    weight double precision NOT NULL,
    previous_weight double precision NOT NULL,
    risk_share double precision NOT NULL,
    expected_return double precision,
    benchmark_weight double precision
);
CREATE TABLE public.trading_freeze (
    portfolio character varying NOT NULL,
    ticker character varying NOT NULL,
    actor character varying NOT NULL,
    reason character varying NOT NULL,
    created_at timestamp with time zone NOT NULL
);
CREATE VIEW public.current_target_weights AS
 SELECT d.portfolio,
    w.ticker,
    w.weight,
    d.as_of,
    d.effective_on,
    d.id AS decision_id,
    d.published_at,
    (EXISTS ( SELECT 1
           FROM public.trading_freeze f
          WHERE (((f.portfolio)::text = ANY ((ARRAY[d.portfolio, ''::character varying])::text[])) AND ((f.ticker)::text = ANY ((ARRAY[w.ticker, ''::character varying])::text[]))))) AS frozen,
    ((p.source)::text = 'simulated'::text) AS simulated
   FROM ((public.portfolio p
     JOIN public.decision d ON ((d.id = ( SELECT max(decision.id) AS max
           FROM public.decision
          WHERE (((decision.portfolio)::text = (p.name)::text) AND ((decision.status)::text = 'published'::text))))))
     JOIN public.target_weight w ON ((w.decision_id = d.id)))
  WHERE p.active;
CREATE VIEW public.decision_history AS
 SELECT d.portfolio,
    d.id AS decision_id,
    d.as_of,
    d.status,
    d.triggered_by,
    d.actor,
    d.reason,
    d.published_at,
    d.effective_on,
    json_extract_path_text(d.settings, VARIADIC ARRAY['estimator'::text, 'name'::text]) AS estimator,
    d.forecast_risk,
    d.turnover,
    d.first_purchase,
    d.beta,
    d.effective_positions,
    ( SELECT string_agg(json_array_elements_text.value, ' '::text) AS string_agg
           FROM json_array_elements_text(d.fallbacks) json_array_elements_text(value)) AS fallbacks,
    ( SELECT string_agg(json_array_elements_text.value, ' '::text) AS string_agg
           FROM json_array_elements_text(d.breaches) json_array_elements_text(value)) AS breaches,
    ( SELECT string_agg(json_array_elements_text.value, ' '::text) AS string_agg
           FROM json_array_elements_text(d.notes) json_array_elements_text(value)) AS notes
   FROM public.decision d;
CREATE SEQUENCE public.decision_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.decision_id_seq OWNED BY public.decision.id;
CREATE TABLE public.decision_reasons (
    decision_id integer NOT NULL,
    since_id integer,
    trades json NOT NULL,
    limits json NOT NULL,
    is_whole boolean NOT NULL
);
CREATE TABLE public.holdings_import (
    id integer NOT NULL,
    portfolio character varying NOT NULL,
    day date NOT NULL,
    created_at timestamp with time zone NOT NULL,
    revision_id integer NOT NULL,
    cash double precision NOT NULL,
    shares json NOT NULL,
    prices json NOT NULL,
    priced_on json NOT NULL,
    unmanaged json NOT NULL,
    foreign_cash json DEFAULT '{}'::json NOT NULL,
    entry_id integer
);
CREATE SEQUENCE public.holdings_import_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.holdings_import_id_seq OWNED BY public.holdings_import.id;
CREATE TABLE public.instrument (
    id integer NOT NULL,
    price_set character varying NOT NULL,
    ticker character varying NOT NULL,
    currency character varying,
    fetched_from date NOT NULL,
    first_day date,
    last_day date,
    identity character varying,
    calendar character varying,
    kind character varying,
    late_fetches integer DEFAULT 0 NOT NULL
);
CREATE SEQUENCE public.instrument_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.instrument_id_seq OWNED BY public.instrument.id;
CREATE VIEW public.latest_comparison AS
 SELECT c.portfolio,
    c.created_at,
    c.first_day,
    c.last_day,
    c.verdict,
    r.mandate,
    r.estimator,
    r.window_days,
    r.rank,
    r.realized_risk,
    r.forecast_risk,
    r.turnover,
    r.annual_return,
    r.effective_positions,
    r.gap_low,
    r.gap_high,
    r.failure,
    c.measure,
    c.recommendation,
    c.beaten,
    r.candidate,
    r.objective,
    r.measured,
    r.is_current,
    r.recommended,
    r.set_aside
   FROM (public.comparison c
     JOIN public.comparison_row r ON ((r.comparison_id = c.id)))
  WHERE (c.id = ( SELECT max(comparison.id) AS max
           FROM public.comparison
          WHERE ((comparison.portfolio)::text = (c.portfolio)::text)));
CREATE TABLE public.notification (
    id integer NOT NULL,
    portfolio character varying NOT NULL,
    receiver character varying NOT NULL,
    event character varying NOT NULL,
    key character varying,
    title character varying NOT NULL,
    body character varying NOT NULL,
    created_at timestamp with time zone NOT NULL,
    status character varying NOT NULL,
    attempts integer NOT NULL,
    claimed_until timestamp with time zone,
    retry_at timestamp with time zone,
    last_error character varying,
    closed_at timestamp with time zone
);
CREATE SEQUENCE public.notification_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.notification_id_seq OWNED BY public.notification.id;
CREATE TABLE public.operator_action (
    id integer NOT NULL,
    kind character varying NOT NULL,
    portfolio character varying,
    subject character varying NOT NULL,
    actor character varying NOT NULL,
    reason character varying NOT NULL,
    created_at timestamp with time zone NOT NULL
);
CREATE SEQUENCE public.operator_action_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.operator_action_id_seq OWNED BY public.operator_action.id;
CREATE VIEW public.portfolio_overview AS
 SELECT p.name AS portfolio,
    p.active,
    ((p.source)::text = 'simulated'::text) AS simulated,
    p.calendar,
    json_extract_path_text(p.settings, VARIADIC ARRAY['mandate'::text]) AS mandate,
    json_extract_path_text(p.settings, VARIADIC ARRAY['objective'::text]) AS objective,
    json_extract_path_text(p.settings, VARIADIC ARRAY['estimator'::text, 'name'::text]) AS estimator,
    (json_extract_path_text(p.settings, VARIADIC ARRAY['window'::text]))::integer AS window_days,
    p.tracked_on,
    p.priced_on,
    p.manual_deployment_id
   FROM public.portfolio p;
CREATE TABLE public.recent_findings (
    portfolio character varying NOT NULL,
    findings json NOT NULL
);
CREATE TABLE public.revision (
    id integer NOT NULL,
    price_set character varying NOT NULL,
    first_day date,
    created_at timestamp with time zone NOT NULL
);
CREATE SEQUENCE public.revision_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.revision_id_seq OWNED BY public.revision.id;
CREATE TABLE public.ruling (
    revision_id integer NOT NULL,
    ticker character varying NOT NULL,
    day date NOT NULL,
    action character varying NOT NULL,
    price double precision,
    ratio double precision,
    into_ticker character varying,
    adjusted boolean
);
CREATE TABLE public.run (
    id integer NOT NULL,
    portfolio character varying NOT NULL,
    kind character varying NOT NULL,
    as_of date,
    outcome character varying NOT NULL,
    message character varying NOT NULL,
    started_at timestamp with time zone NOT NULL,
    finished_at timestamp with time zone NOT NULL,
    step_seconds json NOT NULL,
    ordinal integer NOT NULL
);
CREATE VIEW public.run_history AS
 SELECT run.portfolio,
    run.id AS run_id,
    run.kind,
    run.as_of,
    run.outcome,
    run.message,
    run.started_at,
    run.finished_at
   FROM public.run;
CREATE SEQUENCE public.run_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.run_id_seq OWNED BY public.run.id;
CREATE TABLE public.source_action (
    id integer NOT NULL,
    price_set character varying NOT NULL,
    ticker character varying NOT NULL,
    day date NOT NULL,
    kind character varying NOT NULL,
    ratio double precision,
    cash double precision,
    into_ticker character varying
);
CREATE SEQUENCE public.source_action_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.source_action_id_seq OWNED BY public.source_action.id;
CREATE TABLE public.source_note (
    price_set character varying NOT NULL,
    ticker character varying NOT NULL,
    day date NOT NULL,
    detail character varying NOT NULL
);
CREATE TABLE public.track_day (
    portfolio character varying NOT NULL,
    day date NOT NULL,
    decision_id integer,
    daily_return double precision NOT NULL,
    market_return double precision NOT NULL,
    value double precision NOT NULL,
    drawdown double precision NOT NULL,
    cost double precision NOT NULL,
    turnover double precision NOT NULL,
    gross double precision NOT NULL,
    net double precision NOT NULL,
    drift double precision NOT NULL,
    risk_21 double precision,
    risk_63 double precision,
    risk_252 double precision,
    weights json,
    odd boolean,
    cash_return double precision,
    benchmark_return double precision,
    tracking_error_21 double precision,
    tracking_error_63 double precision,
    tracking_error_252 double precision,
    information_ratio_252 double precision
);
CREATE VIEW public.track_history AS
 SELECT t.portfolio,
    t.day,
    t.decision_id,
    t.daily_return,
    t.market_return,
    t.value,
    t.drawdown,
    t.cost,
    t.turnover,
    t.gross AS gross_exposure,
    t.net AS net_exposure,
    t.drift,
    t.risk_21 AS realized_risk_21,
    t.risk_63 AS realized_risk_63,
    t.risk_252 AS realized_risk_252,
    d.forecast_risk,
    t.benchmark_return,
    t.tracking_error_21,
    t.tracking_error_63,
    t.tracking_error_252,
    t.information_ratio_252,
    d.forecast_tracking_error,
    d.active_share
   FROM (public.track_day t
     LEFT JOIN public.decision d ON ((d.id = t.decision_id)));
CREATE VIEW public.weight_history AS
 SELECT d.portfolio,
    d.id AS decision_id,
    d.as_of,
    d.effective_on,
    w.ticker,
    w.weight,
    w.previous_weight,
    w.risk_share
   FROM (public.decision d
     JOIN public.target_weight w ON ((w.decision_id = d.id)))
  WHERE ((d.status)::text = 'published'::text);
ALTER TABLE ONLY public.bar_pack ALTER COLUMN id SET DEFAULT nextval('public.bar_pack_id_seq'::regclass);
ALTER TABLE ONLY public.comparison ALTER COLUMN id SET DEFAULT nextval('public.comparison_id_seq'::regclass);
ALTER TABLE ONLY public.decision ALTER COLUMN id SET DEFAULT nextval('public.decision_id_seq'::regclass);
ALTER TABLE ONLY public.holdings_import ALTER COLUMN id SET DEFAULT nextval('public.holdings_import_id_seq'::regclass);
ALTER TABLE ONLY public.instrument ALTER COLUMN id SET DEFAULT nextval('public.instrument_id_seq'::regclass);
ALTER TABLE ONLY public.notification ALTER COLUMN id SET DEFAULT nextval('public.notification_id_seq'::regclass);
ALTER TABLE ONLY public.operator_action ALTER COLUMN id SET DEFAULT nextval('public.operator_action_id_seq'::regclass);
ALTER TABLE ONLY public.revision ALTER COLUMN id SET DEFAULT nextval('public.revision_id_seq'::regclass);
ALTER TABLE ONLY public.run ALTER COLUMN id SET DEFAULT nextval('public.run_id_seq'::regclass);
ALTER TABLE ONLY public.source_action ALTER COLUMN id SET DEFAULT nextval('public.source_action_id_seq'::regclass);
INSERT INTO public.account VALUES
	('core', 'core', true, '2023-02-09', 4998.1, 0.4798510642005166, '2023-02-07', '2023-02-07', NULL, NULL, NULL, '{"tickers": [], "currencies": []}'),
	('savings', 'funds', true, '2023-02-09', 22129.5, 0.33453082988770644, '2023-02-03', '2023-02-03', NULL, NULL, NULL, '{"tickers": [], "currencies": []}');
INSERT INTO public.account_checkpoint VALUES
	('savings', '{"last_entry":25,"entries":[{"day":"2023-02-03","kind":"deposit","shares":{},"cash":{"":"20000"},"key":"","note":"","detail":{"by_hand":true},"derived":false,"reverses":null,"id":1},{"day":"2023-02-03","kind":"orders","shares":{},"cash":{},"key":"4a058c2c569c719cbea29deb3498037f","note":"2 orders for decision 3","detail":{"closes":{"A":95.59,"C":84.79},"priced_on":{},"revision":2,"orders":{"ticker":["A","C"],"side":["buy","buy"],"shares":[125,94],"price":[95.59,84.79],"currency":[null,null],"action":["buy","buy"],"aim":[125.0,94.0]},"decision_id":3,"for":"2023-02-06","base_fees":2.0,"flows":["deposit"],"replaces":null},"derived":false,"reverses":null,"id":2}],"tickers":["A","C"],"currencies":[],"prices":"9ad7cb5d445a2995280fdeccb83214e9","books":{"day":"2023-02-07","opened_on":"2023-02-03","read":["A","C"],"read_from":"2023-02-03","shares":{"A":"50","C":"30"},"cash":{"":"14806"},"since_import":{},"recounts":{},"unpriced":[],"uncounted":0.0,"dividends":[],"units":{"A":[1.0,"2023-02-06"],"C":[1.0,"2023-02-06"]},"last_import":null,"last_reconciliation":{"differences":[],"traded":{},"paid":{},"handed_out":{},"transferred":{},"rest":{},"rest_is_small":true,"unpaid":0},"withdrawals":[],"orders":{"open":{"2":[]},"last":2,"answered":true,"flows":["deposit"]},"record":{"values":[20000.0,19998.0],"flows":{"0":20000.0,"2":2109.0},"trading":{"1":-2.0},"owed":{},"held":{"A":50.0,"C":30.0},"cash":{"":14806.0}}}}');
INSERT INTO public.alembic_version VALUES
	('0017');
INSERT INTO public.bar VALUES
	(1, '2023-01-03', 1, NULL, 90.44, NULL, NULL),
	(1, '2023-01-04', 1, 0.0095090667846085, 91.3, NULL, NULL),
	(1, '2023-01-05', 1, -0.019934282584884944, 89.48, NULL, NULL),
	(1, '2023-01-06', 1, 0.029503799731783742, 92.12, NULL, NULL),
	(1, '2023-01-09', 1, -0.005427702996092076, 91.62, NULL, NULL),
	(1, '2023-01-10', 1, 0.031543331150403864, 94.51, NULL, NULL),
	(1, '2023-01-11', 1, -0.002433604909533371, 94.28, NULL, NULL),
	(1, '2023-01-12', 1, -0.005303351718285998, 93.78, NULL, NULL),
	(1, '2023-01-13', 1, 0.00597142247814042, 94.34, NULL, NULL),
	(1, '2023-01-17', 1, -0.0018019927920288614, 94.17, NULL, NULL),
	(1, '2023-01-18', 1, 0.0007433365190612218, 94.24, NULL, NULL),
	(1, '2023-01-19', 1, 0.008276740237691094, 95.02, NULL, NULL),
	(1, '2023-01-20', 1, 0.004525363081456568, 95.45, NULL, NULL),
	(1, '2023-01-23', 1, 0.018019905709795614, 97.17, NULL, NULL),
	(1, '2023-01-24', 1, 0.011011629103632847, 98.24, NULL, NULL),
	(1, '2023-01-25', 1, -0.015879478827361404, 96.68, NULL, NULL),
	(1, '2023-01-26', 1, -0.008378154737277654, 95.87, NULL, NULL),
	(1, '2023-01-27', 1, -0.0006258475018253717, 95.81, NULL, NULL),
	(1, '2023-01-30', 1, -0.00020874647740309893, 95.79, NULL, NULL),
	(1, '2023-01-31', 1, 0.002296690677523694, 96.01, NULL, NULL),
	(1, '2023-02-01', 1, 0.0046870117696071745, 96.46, NULL, NULL),
	(1, '2023-02-02', 1, -0.020319303338171224, 94.5, NULL, NULL),
	(1, '2023-02-03', 1, 0.011534391534391508, 95.59, NULL, NULL),
	(2, '2023-01-03', 1, NULL, 71.89, NULL, NULL),
	(2, '2023-01-04', 1, 0.00041730421477259583, 71.92, NULL, NULL),
	(2, '2023-01-05', 1, 0.005422691879866548, 72.31, NULL, NULL),
	(2, '2023-01-06', 1, 0.004840271055178924, 72.66, NULL, NULL),
	(2, '2023-01-09', 1, 0.00977153867327285, 73.37, NULL, NULL),
	(2, '2023-01-10', 1, -0.005042933078915124, 73, NULL, NULL),
	(2, '2023-01-11', 1, 0.011917808219178205, 73.87, NULL, NULL),
	(2, '2023-01-12', 1, -0.00622715581426847, 73.41, NULL, NULL),
	(2, '2023-01-13', 1, 0.0038141942514644533, 73.69, NULL, NULL),
	(2, '2023-01-17', 1, 0.006649477541050386, 74.18, NULL, NULL),
	(2, '2023-01-18', 1, -0.001887301159342103, 74.04, NULL, NULL),
	(2, '2023-01-19', 1, 0.007428417071853044, 74.59, NULL, NULL),
	(2, '2023-01-20', 1, -0.0008043973723019793, 74.53, NULL, NULL),
	(2, '2023-01-23', 1, 0.009928887696229571, 75.27, NULL, NULL),
	(2, '2023-01-24', 1, 0, 75.27, NULL, NULL),
	(2, '2023-01-25', 1, -0.0019928258270226484, 75.12, NULL, NULL),
	(2, '2023-01-26', 1, -0.0013312034078808432, 75.02, NULL, NULL),
	(2, '2023-01-27', 1, 0.005198613703012445, 75.41, NULL, NULL),
	(2, '2023-01-30', 1, -0.016973876143747568, 74.13, NULL, NULL),
	(2, '2023-01-31', 1, -0.009173074328881592, 73.45, NULL, NULL),
	(2, '2023-02-01', 1, 0.002314499659632485, 73.62, NULL, NULL),
	(2, '2023-02-02', 1, -0.007063298016843356, 73.1, NULL, NULL),
	(2, '2023-02-03', 1, 0.011080711354309214, 73.91, NULL, NULL),
	(3, '2023-01-03', 1, NULL, 78.02, NULL, NULL),
	(3, '2023-01-04', 1, 0.024609074596257496, 79.94, NULL, NULL),
	(3, '2023-01-05', 1, -0.01776332249186896, 78.52, NULL, NULL),
	(3, '2023-01-06', 1, 0.026107997962302454, 80.57, NULL, NULL),
	(3, '2023-01-09', 1, -0.00384758595010537, 80.26, NULL, NULL),
	(3, '2023-01-10', 1, 0.01083977074507847, 81.13, NULL, NULL),
	(3, '2023-01-11', 1, 0.008504868729199977, 81.82, NULL, NULL),
	(3, '2023-01-12', 1, -0.008799804448790027, 81.1, NULL, NULL),
	(3, '2023-01-13', 1, 0.005055487053021057, 81.51, NULL, NULL),
	(3, '2023-01-17', 1, -0.0170531223162802, 80.12, NULL, NULL),
	(3, '2023-01-18', 1, -0.0013729405891163005, 80.01, NULL, NULL),
	(3, '2023-01-19', 1, 0.0018747656542930091, 80.16, NULL, NULL),
	(3, '2023-01-20', 1, -0.02906686626746502, 77.83, NULL, NULL),
	(3, '2023-01-23', 1, 0.03456250803032246, 80.52, NULL, NULL),
	(3, '2023-01-24', 1, -0.016145057128663654, 79.22, NULL, NULL),
	(3, '2023-01-25', 1, -0.004418076243372759, 78.87, NULL, NULL),
	(3, '2023-01-26', 1, 0.008241409915050069, 79.52, NULL, NULL),
	(3, '2023-01-27', 1, -0.015593561368209219, 78.28, NULL, NULL),
	(3, '2023-01-30', 1, 0.004854368932038833, 78.66, NULL, NULL),
	(3, '2023-01-31', 1, 0.018688024408848092, 80.13, NULL, NULL),
	(3, '2023-02-01', 1, 0.019593161113191204, 81.7, NULL, NULL),
	(3, '2023-02-02', 1, 0.006119951040391758, 82.2, NULL, NULL),
	(3, '2023-02-03', 1, 0.03150851581508518, 84.79, NULL, NULL),
	(4, '2023-01-03', 1, NULL, 88.1, NULL, NULL),
	(4, '2023-01-04', 1, 0.008967082860386055, 88.89, NULL, NULL),
	(4, '2023-01-05', 1, -0.0028124648441893996, 88.64, NULL, NULL),
	(4, '2023-01-06', 1, 0.020194043321299704, 90.43, NULL, NULL),
	(4, '2023-01-09', 1, -0.012717018688488402, 89.28, NULL, NULL),
	(4, '2023-01-10', 1, -0.011424731182795633, 88.26, NULL, NULL),
	(4, '2023-01-11', 1, 0.00011330160888278762, 88.27, NULL, NULL),
	(4, '2023-01-12', 1, 0.005777727427211943, 88.78, NULL, NULL),
	(4, '2023-01-13', 1, -0.006195088984005337, 88.23, NULL, NULL),
	(4, '2023-01-17', 1, -0.012807435112773491, 87.1, NULL, NULL),
	(4, '2023-01-18', 1, 0.01722158438576349, 88.6, NULL, NULL),
	(4, '2023-01-19', 1, -0.03600451467268617, 85.41, NULL, NULL),
	(4, '2023-01-20', 1, -0.004917456972251544, 84.99, NULL, NULL),
	(4, '2023-01-23', 1, -0.001882574420519978, 84.83, NULL, NULL),
	(4, '2023-01-24', 1, -0.0037722503831191245, 84.51, NULL, NULL),
	(4, '2023-01-25', 1, 0.00035498757543495074, 84.54, NULL, NULL),
	(4, '2023-01-26', 1, -0.00035486160397446564, 84.51, NULL, NULL),
	(4, '2023-01-27', 1, 0.013134540291089847, 85.62, NULL, NULL),
	(4, '2023-01-30', 1, -0.008058864751226302, 84.93, NULL, NULL),
	(4, '2023-01-31', 1, -0.0024726245143059655, 84.72, NULL, NULL),
	(4, '2023-02-01', 1, 0.008144475920679906, 85.41, NULL, NULL),
	(4, '2023-02-02', 1, -0.02341646177262613, 83.41, NULL, NULL),
	(4, '2023-02-03', 1, 0.029133197458338422, 85.84, NULL, NULL),
	(5, '2023-01-03', 1, NULL, 54.18, NULL, NULL),
	(5, '2023-01-04', 1, -0.012550756736803281, 53.5, NULL, NULL),
	(5, '2023-01-05', 1, -0.015514018691588749, 52.67, NULL, NULL),
	(5, '2023-01-06', 1, 0.003987089424720036, 52.88, NULL, NULL),
	(5, '2023-01-09', 1, 0.011724659606656473, 53.5, NULL, NULL),
	(5, '2023-01-10', 1, 0.00785046728971972, 53.92, NULL, NULL),
	(5, '2023-01-11', 1, 0.005934718100890191, 54.24, NULL, NULL),
	(5, '2023-01-12', 1, -0.007927728613569274, 53.81, NULL, NULL),
	(5, '2023-01-13', 1, -0.0011150343802267537, 53.75, NULL, NULL),
	(5, '2023-01-17', 1, -0.015255813953488406, 52.93, NULL, NULL),
	(5, '2023-01-18', 1, 0.0015114301908181194, 53.01, NULL, NULL),
	(5, '2023-01-19', 1, -0.013770986606300606, 52.28, NULL, NULL),
	(5, '2023-01-20', 1, -0.030604437643458327, 50.68, NULL, NULL),
	(5, '2023-01-23', 1, -0.020915548539857998, 49.62, NULL, NULL),
	(5, '2023-01-24', 1, -0.008867392180572309, 49.18, NULL, NULL),
	(5, '2023-01-25', 1, 0.004676697844652189, 49.41, NULL, NULL),
	(5, '2023-01-26', 1, -0.003440599069014283, 49.24, NULL, NULL),
	(5, '2023-01-27', 1, -0.0004061738424046002, 49.22, NULL, NULL),
	(5, '2023-01-30', 1, -0.0329134498171475, 47.6, NULL, NULL),
	(5, '2023-01-31', 1, -0.020168067226890796, 46.64, NULL, NULL),
	(1, '2023-02-06', 3, -0.005962966837535388, 95.02, NULL, NULL),
	(3, '2023-02-06', 3, 0.0024767071588629452, 85, NULL, NULL),
	(1, '2023-02-07', 4, -0.018417175331509106, 93.27, NULL, NULL),
	(3, '2023-02-07', 4, 0.02011764705882335, 86.71, NULL, NULL),
	(2, '2023-02-06', 5, -0.010282776349614275, 73.15, NULL, NULL),
	(2, '2023-02-07', 5, 0.011619958988379864, 74, NULL, NULL),
	(4, '2023-02-06', 5, -0.020386766076421203, 84.09, NULL, NULL),
	(4, '2023-02-07', 5, -0.0004756808181710648, 84.05, NULL, NULL),
	(1, '2023-02-08', 6, 0.011150423501661955, 94.31, NULL, NULL),
	(1, '2023-02-09', 6, -0.006149931078358595, 93.73, NULL, NULL),
	(2, '2023-02-08', 6, 0.010405405405405244, 74.77, NULL, NULL),
	(2, '2023-02-09', 6, -0.0032098435201283193, 74.53, NULL, NULL),
	(3, '2023-02-08', 6, 0.0034598085572599135, 87.01, NULL, NULL),
	(3, '2023-02-09', 6, 0.01022870934375364, 87.9, NULL, NULL),
	(4, '2023-02-08', 6, 0.003688280785246967, 84.36, NULL, NULL),
	(4, '2023-02-09', 6, -0.0005926979611189376, 84.31, NULL, NULL);
INSERT INTO public.bar_pack VALUES
	(1, 0, 1, '2023-01-03', '2023-02-03', 'total_return close', '\x01000000a04b0000000000000000f87f5c8fc2f5289c564001000000a14b000000ced7567d79833f3333333333d3564001000000a24b000080d0150fa76994bf1f85eb51b85e564001000000a34b0000c0aed27b3e369e3f48e17a14ae07574001000000a64b00000016c5ed5b3b76bf48e17a14aee7564001000000a74b0000e050658f7226a03f713d0ad7a3a0574001000000a84b0000003beeafa3ef63bf52b81e85eb91574001000000a94b0000800f07a3f7b875bf52b81e85eb71574001000000aa4b0000004111847d75783ff6285c8fc295574001000000ae4b0000004600071b865dbf7b14ae47e18a574001000000af4b0000007807058f5b483f8fc2f5285c8f574001000000b04b000000621b4565f3803fe17a14ae47c1574001000000b14b00000084ffe62f89723fcdccccccccdc574001000000b44b0000c063cd66cf73923f7b14ae47e14a584001000000b54b0000809b01d7438d863f8fc2f5285c8f584001000000b64b0000a0d3f6c8b54290bfec51b81e852b584001000000b74b0000008cc7e4902881bf48e17a14aef7574001000000b84b0000005cbc46fd8144bfa4703d0ad7f3574001000000bb4b000000f052965e5c2bbfc3f5285c8ff2574001000000bc4b000000f22a6b82d0623f713d0ad7a300584001000000bd4b0000004c4324b032733f3d0ad7a3701d584001000000be4b00000082425d95ce94bf0000000000a0574001000000bf4b000080135bd3579f873ff6285c8fc2e5574002000000a04b0000000000000000f87f295c8fc2f5f8514002000000a14b0000006076f433593b3f7b14ae47e1fa514002000000a24b000000287cc41a36763fa4703d0ad713524002000000a34b0000001c2c5e64d3733f0ad7a3703d2a524002000000a64b0000003644b81903843f48e17a14ae57524002000000a74b000080d0650ae6a774bf000000000040524002000000a84b000000ba54245d68883f48e17a14ae77524002000000a94b0000802d1c69a58179bf0ad7a3703d5a524002000000aa4b0000009c42f2f13e6f3f5c8fc2f5286c524002000000ae4b0000005330897b3c7b3fec51b81e858b524002000000af4b000000f47330eaeb5ebfc3f5285c8f82524002000000b04b0000008e2786426d7e3ff6285c8fc2a5524002000000b14b000000681934c65b4abf52b81e85eba1524002000000b44b0000801787bf9855843fe17a14ae47d1524002000000b54b00000000000000000000e17a14ae47d1524002000000b64b000000331e38425360bf48e17a14aec7524002000000b74b0000009a79c678cf55bfe17a14ae47c1524002000000b84b000000726c3d244b753f0ad7a3703dda524002000000bb4b0000a0ebb18b996191bfb81e85eb5188524002000000bc4b00008078f83155c982bfcdcccccccc5c524002000000bd4b000000fc078bdbf5623f48e17a14ae67524002000000be4b00008076bf9f67ee7cbf666666666646524002000000bf4b000080bd10e77bb1863f0ad7a3703d7a524003000000a04b0000000000000000f87fe17a14ae4781534003000000a14b000080914d0a1f33993f5c8fc2f528fc534003000000a24b0000c0faae648c3092bfe17a14ae47a1534003000000a34b0000c003a6150ebc9a3f14ae47e17a24544003000000a64b0000004560faf8846fbf713d0ad7a310544003000000a74b0000801ec5662933863fb81e85eb5148544003000000a84b000000b66328006b813f14ae47e17a74544003000000a94b000000cc8cc2a10582bf666666666646544003000000aa4b000000e2edf80fb5743f713d0ad7a360544003000000ae4b0000c08b92aa5f7691bf48e17a14ae07544003000000af4b000000a87ebb877e56bf713d0ad7a300544003000000b04b00000004104b56b75e3f0ad7a3703d0a544003000000b14b0000e0591060b4c39dbf85eb51b81e75534003000000b44b0000c0e150532db2a13fe17a14ae4721544003000000b54b0000404b7071548890bfae47e17a14ce534003000000b64b000000d49f4fb01872bf48e17a14aeb7534003000000b74b000080ed7650dfe0803fe17a14ae47e1534003000000b84b00000047d66084ef8fbf52b81e85eb91534003000000bb4b000000a9e4bc2ce2733f0ad7a3703daa534003000000bc4b0000c0c2a616f422933fb81e85eb5108544003000000bd4b0000805ed3c83a10943fcdcccccccc6c544003000000be4b0000004a25d93b11793fcdcccccccc8c544003000000bf4b0000e04cf159e221a03fc3f5285c8f32554004000000a04b0000000000000000f87f666666666606564004000000a14b000080cd017d555d823f295c8fc2f538564004000000a24b000000b8dc902a0a67bf295c8fc2f528564004000000a34b000040538e4ebfad943fec51b81e859b564004000000a64b0000001af55a610b8abf52b81e85eb51564004000000a74b000040975d76d96587bf713d0ad7a310564004000000a84b00000040a6d18ab31d3fe17a14ae4711564004000000a94b0000007085e562aa773f52b81e85eb31564004000000aa4b000080555089056079bf1f85eb51b80e564004000000ae4b000040d9a3d7c83a8abf6666666666c6554004000000af4b0000807de3f688a2913f666666666626564004000000b04b0000a0190e0a2f6fa2bf0ad7a3703d5a554004000000b14b0000804201ce532474bf8fc2f5285c3f554004000000b44b000000fc60e416d85ebf85eb51b81e35554004000000b54b000000e7e380fbe66ebf713d0ad7a320554004000000b64b00000020e806b443373fc3f5285c8f22554004000000b74b00000038d2fb964137bf713d0ad7a320554004000000b84b0000805dfc2748e68a3f48e17a14ae67554004000000bb4b0000002e65842a8180bfec51b81e853b554004000000bc4b0000004f932d784164bfae47e17a142e554004000000bd4b0000006fc70d0dae803f0ad7a3703d5a554004000000be4b0000a07f01267cfa97bf0ad7a3703dda544004000000bf4b000000f33ec917d59d3ff6285c8fc275554005000000a04b0000000000000000f87fd7a3703d0a174b4005000000a14b00008006cc0d36b489bf0000000000c04a4005000000a24b0000007d4757d0c58fbff6285c8fc2554a4005000000a34b00000066f72ac454703f713d0ad7a3704a4005000000a64b000000e0892c1903883f0000000000c04a4005000000a74b0000002d24e2e713803ff6285c8fc2f54a4005000000a84b0000000678c2004f783f1f85eb51b81e4b4005000000a94b000080c603b9693c80bf48e17a14aee74a4005000000aa4b0000007a9b0ccb4452bf0000000000e04a4005000000ae4b0000006208b0703e8fbfd7a3703d0a774a4005000000af4b0000001458cf65c3583fe17a14ae47814a4005000000b04b0000c099dc88f6338cbfa4703d0ad7234a4005000000b14b0000a01c2a0bc5569fbfd7a3703d0a57494005000000b44b0000808cd3b3e26a95bf8fc2f5285ccf484005000000b54b0000c0b6543b112982bfd7a3703d0a97484005000000b64b000000a4bc84df27733f14ae47e17ab4484005000000b74b000000b05c8f752f6cbf1f85eb51b89e484005000000b84b000000509f5e779e3abf5c8fc2f5289c484005000000bb4b0000e059201d08daa0bfcdcccccccccc474005000000bc4b000020f0a614f0a694bf52b81e85eb514740'),
	(2, 0, 3, '2023-02-06', '2023-02-06', 'total_return close', '\x01000000c24b0000009bdeb89f6c78bfe17a14ae47c1574003000000c24b00000082f807084a643f0000000000405540'),
	(3, 0, 4, '2023-02-07', '2023-02-07', 'total_return close', '\x01000000c34b00006022efb6f3db92bfe17a14ae4751574003000000c34b000000aec270b899943f3d0ad7a370ad5540'),
	(4, 0, 5, '2023-02-06', '2023-02-07', 'total_return close', '\x02000000c24b000080c411e1220f85bf9a9999999949524002000000c34b00000008b07e34cc873f000000000080524004000000c24b0000001947b644e094bff6285c8fc205554004000000c34b00000068b08e992c3fbf3333333333035540'),
	(5, 0, 6, '2023-02-08', '2023-02-09', 'total_return close', '\x01000000c44b000000a2358208d6863fa4703d0ad793574001000000c54b000000d2aa8dab3079bf1f85eb51b86e574002000000c44b000000bb57df6d4f853fe17a14ae47b1524002000000c54b0000001f379e874b6abf52b81e85eba1524003000000c44b000000c25293be576c3f713d0ad7a3c0554003000000c54b000000c9e420caf2843f9a99999999f9554004000000c44b000000383cabe2366e3fd7a3703d0a17554004000000c54b00000034012ee96b43bfa4703d0ad7135540');
INSERT INTO public.borrowing_fee VALUES
	('neutral', '2023-02-06', '{"A": 30.0, "B": 30.0, "C": 30.0, "D": 30.0, "E": 30.0}'),
	('neutral', '2023-02-07', '{"A": 30.0, "B": 450.0, "C": 30.0, "D": 30.0, "E": 30.0}');
INSERT INTO public.comparison VALUES
	(1, 'core', '2023-01-26', '2023-02-09', 'Under long_only, sample on 15 days realised the least risk, 79.21%, but fewer than 126 days are too few to tell its lead from noise.', '2027-01-04 17:59:58.407207+00', 'realized_risk', 'Under long_only, fewer than 126 days are too few to recommend a change.', NULL);
INSERT INTO public.comparison_row VALUES
	(1, 'long_only', 'sample', 15, 1, 0.7920796511785582, 0.07871035066788852, 0.08315825060708458, -0.9903284941525955, 2.9252167638859334, 0.9363975397038198, NULL, NULL, 0, NULL, 'sample on 15 days', 'min_variance', false, false, '', 0.7920796511785582),
	(1, 'long_only', 'ledoit_wolf', 15, 2, 0.9480797209824416, 0.08858362323029963, 0.10295107661270131, -0.9946682905960418, 4.043506430913401, 0.9325135648674197, NULL, NULL, 0, NULL, 'ledoit_wolf on 15 days', 'min_variance', true, false, '', 0.9480797209824416);
INSERT INTO public.console_credential VALUES
	('58619ed6c7ab7c243ebc210102d1c0624ee337a3b9eb3e79742ae7e68a695f7e', 'link', 'reader', '', '2027-01-04 17:59:58.595367+00', '2027-01-05 17:59:58.595245+00');
INSERT INTO public.console_user VALUES
	('reader', 'viewer', NULL, '2027-01-04 17:59:58.57968+00');
INSERT INTO public.decision VALUES
	(2, 'neutral', '2023-02-03', 'first', 'The portfolio had no targets.', 'scheduler', NULL, '2027-01-04 17:59:37.71991+00', '0.2.0', 0.04883945486252952, 0.043901646879169545, 0.1691822146941336, true, -2.7755575615628914e-17, 2.6576376106305712, NULL, '{"E": "merged or written off"}', '{}', '{}', '["borrow_bps has no rate for A, C, D, so its default applies."]', '[]', '[]', '[]', '{"membership": null, "groups": null, "signals": null, "cost_bps": 5.0, "borrow_bps": {"encoding": "utf-8-sig", "separator": null, "sheet": null, "decimal": null, "day_first": null, "date_format": null, "timezone": null, "layout": null, "add_dividends": null, "returns": null, "table": null, "date_column": null, "ticker_column": null, "price_column": null, "volume_column": null, "shares_column": null, "group_column": null, "signal_column": null, "value_column": null, "start_column": null, "end_column": null, "path": "/srv/rebalancer/borrow.csv"}, "shortable": null, "risk_free_rate": 0.0, "weights": null, "exposures": null, "market_caps": null, "factor_model": null, "benchmark": null, "views": null, "schedule": "daily", "schedule_day": "last", "schedule_month": null, "execution_lag": 1, "drift_trigger": null, "risk_trigger": null, "cooldown_days": 5, "mandate": "market_neutral", "objective": "mean_variance", "expected_returns": "historical", "constraints": [], "signal_kind": "return", "information_coefficient": 0.05, "market_risk_aversion": 2.5, "tau": 0.05, "penalty": null, "risk_aversion": 50.0, "risk_target": null, "risk_budgets": {}, "linkage": "ward", "confidence": 0.95, "max_weight": null, "bounds": {}, "no_short": [], "max_position_volume_share": null, "max_trade_volume_share": null, "do_not_trade": [], "net_band": null, "beta_band": null, "group_bounds": {}, "linear_constraints": [], "group_neutral": false, "exposure_bounds": {}, "currency_bounds": {}, "max_active_weight": null, "active_group_bounds": {}, "max_tracking_error": null, "max_gross": null, "max_turnover": null, "max_holdings": null, "min_position": null, "ucits": false, "issuers": null, "max_cvar": null, "turnover_penalty": 0.0, "impact": 0.0, "capital": null, "weigh_costs": null, "holding_period": null, "estimator": {"name": "ledoit_wolf"}, "window": 15, "expanding": false, "min_history": null, "max_unpriced": 0.25, "most_liquid": null, "liquidity_window": 252, "signal_max_age": null, "benchmark_max_unpriced": 0.0, "bands": null, "base_currency": null}', '{"source": "files", "price_set": "files of core", "calendar": "XNYS", "universe": ["A", "B", "C", "D", "E"], "others": [], "market": null, "first_day": "2022-03-28", "as_of": "2023-02-03", "revision": 1, "stated": [], "actions": [{"ticker": "E", "day": "2023-02-01", "kind": "write_off", "ratio": null, "cash": null, "into": null, "adjusted": null}], "odd_days": {}, "base_currency": null, "listings": {}, "late": [], "pairs": [], "cash_currencies": [], "rules": 4, "references": {"borrow_bps": {"dated": "2023-01-03", "values": {"default": 30.0, "B": 30.0}}}, "currency_exposure": {}, "exposures": [], "unwinding": {}, "outages": {"failed": {}, "unknown": {}, "objection": null}, "frozen": [], "code": [], "evidence": {"confirmed": [], "valued": [], "harmless": []}}', '2023-02-08', 'published', '2027-01-04 17:59:38.372864+00', '2023-02-06', '[]', '[]', NULL, NULL, '[]', 0.0001691822146941336, '{"spreads": 0.0001691822146941336, "impact": 0.0, "borrowing": 0.0005075466440824009, "largest_volume_share": null, "holding_days": 63}'),
	(3, 'funds', '2023-02-03', 'first', 'The portfolio had no targets.', 'scheduler', NULL, '2027-01-04 17:59:37.962287+00', '0.2.0', 0.18926196158770836, 0.1926190940117814, 0.5, true, 0.9651446100353085, 1.923076923076923, NULL, '{}', '{}', '{}', '[]', '[]', '[]', '[]', '{"membership": null, "groups": null, "signals": null, "cost_bps": 5.0, "borrow_bps": 0.0, "shortable": null, "risk_free_rate": 0.0, "weights": {"A": 0.6, "C": 0.4}, "exposures": null, "market_caps": null, "factor_model": null, "benchmark": null, "views": null, "schedule": "never", "schedule_day": "last", "schedule_month": null, "execution_lag": 1, "drift_trigger": null, "risk_trigger": null, "cooldown_days": 5, "mandate": "long_only", "objective": "fixed", "expected_returns": "historical", "constraints": [], "signal_kind": "return", "information_coefficient": 0.05, "market_risk_aversion": 2.5, "tau": 0.05, "penalty": null, "risk_aversion": 50.0, "risk_target": null, "risk_budgets": {}, "linkage": "ward", "confidence": 0.95, "max_weight": null, "bounds": {}, "no_short": [], "max_position_volume_share": null, "max_trade_volume_share": null, "do_not_trade": [], "net_band": null, "beta_band": null, "group_bounds": {}, "linear_constraints": [], "group_neutral": false, "exposure_bounds": {}, "currency_bounds": {}, "max_active_weight": null, "active_group_bounds": {}, "max_tracking_error": null, "max_gross": null, "max_turnover": null, "max_holdings": null, "min_position": null, "ucits": false, "issuers": null, "max_cvar": null, "turnover_penalty": 0.0, "impact": 0.0, "capital": null, "weigh_costs": null, "holding_period": null, "estimator": {"name": "adaptive_peers"}, "window": 1000, "expanding": false, "min_history": null, "max_unpriced": 0.25, "most_liquid": null, "liquidity_window": 252, "signal_max_age": null, "benchmark_max_unpriced": 0.0, "bands": {"absolute": 0.05, "relative": null, "tickers": {}, "groups": {}, "trade_to": "targets"}, "base_currency": null}', '{"source": "files", "price_set": "files of core", "calendar": "XNYS", "universe": ["A", "C"], "others": [], "market": null, "first_day": "2018-04-30", "as_of": "2023-02-03", "revision": 1, "stated": [], "actions": [], "odd_days": {}, "base_currency": null, "listings": {}, "late": [], "pairs": [], "cash_currencies": [], "rules": 4, "references": {"weights": {"dated": "1700-01-01", "values": {"A": 0.6, "C": 0.4}}}, "currency_exposure": {}, "exposures": [], "unwinding": {}, "outages": {"failed": {}, "unknown": {}, "objection": null}, "frozen": [], "code": [], "evidence": {"confirmed": [], "valued": [], "harmless": []}}', '2023-02-08', 'published', '2027-01-04 17:59:37.995026+00', '2023-02-06', '[]', '[]', NULL, NULL, '[]', 0.0005, '{"spreads": 0.0005, "impact": 0.0, "borrowing": 0.0, "largest_volume_share": null, "holding_days": null}'),
	(1, 'core', '2023-02-03', 'first', 'The portfolio had no targets.', 'scheduler', NULL, '2027-01-04 17:59:37.477298+00', '0.2.0', 0.13029551292039251, 0.1127522969863603, 0.5, true, 0.8852255179775272, 3.7217064332759215, NULL, '{"E": "merged or written off"}', '{}', '{}', '[]', '[]', '[]', '[]', '{"membership": null, "groups": null, "signals": null, "cost_bps": 5.0, "borrow_bps": 0.0, "shortable": null, "risk_free_rate": 0.0, "weights": null, "exposures": null, "market_caps": null, "factor_model": null, "benchmark": null, "views": null, "schedule": "weekly", "schedule_day": "last", "schedule_month": null, "execution_lag": 1, "drift_trigger": null, "risk_trigger": null, "cooldown_days": 5, "mandate": "long_only", "objective": "min_variance", "expected_returns": "historical", "constraints": [], "signal_kind": "return", "information_coefficient": 0.05, "market_risk_aversion": 2.5, "tau": 0.05, "penalty": null, "risk_aversion": 50.0, "risk_target": null, "risk_budgets": {}, "linkage": "ward", "confidence": 0.95, "max_weight": 0.5, "bounds": {}, "no_short": [], "max_position_volume_share": null, "max_trade_volume_share": null, "do_not_trade": [], "net_band": null, "beta_band": null, "group_bounds": {}, "linear_constraints": [], "group_neutral": false, "exposure_bounds": {}, "currency_bounds": {}, "max_active_weight": null, "active_group_bounds": {}, "max_tracking_error": null, "max_gross": null, "max_turnover": null, "max_holdings": null, "min_position": null, "ucits": false, "issuers": null, "max_cvar": null, "turnover_penalty": 0.0, "impact": 0.0, "capital": null, "weigh_costs": null, "holding_period": null, "estimator": {"name": "ledoit_wolf"}, "window": 15, "expanding": false, "min_history": null, "max_unpriced": 0.25, "most_liquid": null, "liquidity_window": 252, "signal_max_age": null, "benchmark_max_unpriced": 0.0, "bands": null, "base_currency": null}', '{"source": "files", "price_set": "files of core", "calendar": "XNYS", "universe": ["A", "B", "C", "D", "E"], "others": [], "market": null, "first_day": "2022-03-28", "as_of": "2023-02-03", "revision": 1, "stated": [], "actions": [{"ticker": "E", "day": "2023-02-01", "kind": "write_off", "ratio": null, "cash": null, "into": null, "adjusted": null}], "odd_days": {}, "base_currency": null, "listings": {}, "late": [], "pairs": [], "cash_currencies": [], "rules": 4, "references": {}, "currency_exposure": {}, "exposures": [], "unwinding": {}, "outages": {"failed": {}, "unknown": {}, "objection": null}, "frozen": [], "code": [], "evidence": {"confirmed": [], "valued": [], "harmless": []}}', '2023-02-08', 'superseded', '2027-01-04 17:59:37.522888+00', '2023-02-06', NULL, '[]', NULL, NULL, '[]', 0.0005, '{"spreads": 0.0005, "impact": 0.0, "borrowing": 0.0, "largest_volume_share": null, "holding_days": null}'),
	(4, 'core', '2023-02-03', 'manual', 'example', 'operator', NULL, '2027-01-04 17:59:39.137426+00', '0.2.0', 0.10188727753779925, 0.10480993575752388, 0.49999999999999994, true, 0.7862221180275866, 3.5854576509507967, NULL, '{"E": "merged or written off"}', '{}', '{}', '[]', '[]', '[]', '[]', '{"membership": null, "groups": null, "signals": null, "cost_bps": 5.0, "borrow_bps": 0.0, "shortable": null, "risk_free_rate": 0.0, "weights": null, "exposures": null, "market_caps": null, "factor_model": null, "benchmark": null, "views": null, "schedule": "weekly", "schedule_day": "last", "schedule_month": null, "execution_lag": 1, "drift_trigger": null, "risk_trigger": null, "cooldown_days": 5, "mandate": "long_only", "objective": "min_variance", "expected_returns": "historical", "constraints": [], "signal_kind": "return", "information_coefficient": 0.05, "market_risk_aversion": 2.5, "tau": 0.05, "penalty": null, "risk_aversion": 50.0, "risk_target": null, "risk_budgets": {}, "linkage": "ward", "confidence": 0.95, "max_weight": 0.5, "bounds": {}, "no_short": [], "max_position_volume_share": null, "max_trade_volume_share": null, "do_not_trade": [], "net_band": null, "beta_band": null, "group_bounds": {}, "linear_constraints": [], "group_neutral": false, "exposure_bounds": {}, "currency_bounds": {}, "max_active_weight": null, "active_group_bounds": {}, "max_tracking_error": null, "max_gross": null, "max_turnover": null, "max_holdings": null, "min_position": null, "ucits": false, "issuers": null, "max_cvar": null, "turnover_penalty": 0.0, "impact": 0.0, "capital": null, "weigh_costs": null, "holding_period": null, "estimator": {"name": "ledoit_wolf"}, "window": 15, "expanding": false, "min_history": null, "max_unpriced": 0.25, "most_liquid": null, "liquidity_window": 252, "signal_max_age": null, "benchmark_max_unpriced": 0.0, "bands": null, "base_currency": null}', '{"source": "files", "price_set": "files of core", "calendar": "XNYS", "universe": ["A", "B", "C", "D", "E"], "others": [], "market": null, "first_day": "2022-03-28", "as_of": "2023-02-03", "revision": 2, "stated": [], "actions": [{"ticker": "E", "day": "2023-02-01", "kind": "write_off", "ratio": null, "cash": null, "into": null, "adjusted": null}], "odd_days": {}, "base_currency": null, "listings": {}, "late": [], "pairs": [], "cash_currencies": [], "rules": 4, "references": {}, "currency_exposure": {}, "exposures": [], "unwinding": {}, "outages": {"failed": {}, "unknown": {}, "objection": null}, "frozen": [], "code": [], "evidence": {"confirmed": [], "valued": [], "harmless": []}}', '2023-02-08', 'published', '2027-01-04 17:59:39.190723+00', '2023-02-06', '[]', '[]', NULL, NULL, '[]', 0.0004999999999999999, '{"spreads": 0.0004999999999999999, "impact": 0.0, "borrowing": 0.0, "largest_volume_share": null, "holding_days": null}'),
	(5, 'neutral', '2023-02-09', 'calendar', 'The schedule fell due.', 'scheduler', NULL, '2027-01-04 17:59:57.63682+00', '0.2.0', 0.054376935208275474, 0.05276664599549498, 0.14385658557400277, false, 2.7755575615628914e-17, 3.7599988896359364, NULL, '{"E": "merged or written off"}', '{}', '{}', '["borrow_bps has no rate for A, C, D, so its default applies."]', '[]', '[]', '[]', '{"membership": null, "groups": null, "signals": null, "cost_bps": 5.0, "borrow_bps": {"encoding": "utf-8-sig", "separator": null, "sheet": null, "decimal": null, "day_first": null, "date_format": null, "timezone": null, "layout": null, "add_dividends": null, "returns": null, "table": null, "date_column": null, "ticker_column": null, "price_column": null, "volume_column": null, "shares_column": null, "group_column": null, "signal_column": null, "value_column": null, "start_column": null, "end_column": null, "path": "/srv/rebalancer/borrow.csv"}, "shortable": null, "risk_free_rate": 0.0, "weights": null, "exposures": null, "market_caps": null, "factor_model": null, "benchmark": null, "views": null, "schedule": "daily", "schedule_day": "last", "schedule_month": null, "execution_lag": 1, "drift_trigger": null, "risk_trigger": null, "cooldown_days": 5, "mandate": "market_neutral", "objective": "mean_variance", "expected_returns": "historical", "constraints": [], "signal_kind": "return", "information_coefficient": 0.05, "market_risk_aversion": 2.5, "tau": 0.05, "penalty": null, "risk_aversion": 50.0, "risk_target": null, "risk_budgets": {}, "linkage": "ward", "confidence": 0.95, "max_weight": null, "bounds": {}, "no_short": [], "max_position_volume_share": null, "max_trade_volume_share": null, "do_not_trade": [], "net_band": null, "beta_band": null, "group_bounds": {}, "linear_constraints": [], "group_neutral": false, "exposure_bounds": {}, "currency_bounds": {}, "max_active_weight": null, "active_group_bounds": {}, "max_tracking_error": null, "max_gross": null, "max_turnover": null, "max_holdings": null, "min_position": null, "ucits": false, "issuers": null, "max_cvar": null, "turnover_penalty": 0.0, "impact": 0.0, "capital": null, "weigh_costs": null, "holding_period": null, "estimator": {"name": "ledoit_wolf"}, "window": 15, "expanding": false, "min_history": null, "max_unpriced": 0.25, "most_liquid": null, "liquidity_window": 252, "signal_max_age": null, "benchmark_max_unpriced": 0.0, "bands": null, "base_currency": null}', '{"source": "files", "price_set": "files of core", "calendar": "XNYS", "universe": ["A", "B", "C", "D", "E"], "others": [], "market": null, "first_day": "2022-04-01", "as_of": "2023-02-09", "revision": 6, "stated": [], "actions": [{"ticker": "E", "day": "2023-02-01", "kind": "write_off", "ratio": null, "cash": null, "into": null, "adjusted": null}], "odd_days": {}, "base_currency": null, "listings": {}, "late": [], "pairs": [], "cash_currencies": [], "rules": 4, "references": {"borrow_bps": {"dated": "2023-02-07", "values": {"default": 30.0, "B": 450.0}}}, "currency_exposure": {}, "exposures": [], "unwinding": {}, "outages": {"failed": {}, "unknown": {}, "objection": null}, "frozen": [], "code": [], "evidence": {"confirmed": [], "valued": [], "harmless": []}}', '2023-02-14', 'proposed', NULL, NULL, NULL, '[]', NULL, NULL, '[]', 0.00014385658557400277, '{"spreads": 0.00014385658557400277, "impact": 0.0, "borrowing": 0.0007828007922827197, "largest_volume_share": null, "holding_days": 63}');
INSERT INTO public.decision_reasons VALUES
	(1, NULL, '[{"kind": "first", "cause": "first purchase", "stopped_by": null, "tickers": {"B": [0.0, {"first": 0.3456703257634479}], "A": [0.0, {"first": 0.2805637062525614}], "D": [0.0, {"first": 0.20476429534823848}], "C": [0.0, {"first": 0.1690016726357521}]}}]', '[]', true),
	(2, NULL, '[{"kind": "first", "cause": "first purchase", "stopped_by": null, "tickers": {"D": [0.0, {"first": -0.16918221469413364}], "C": [0.0, {"first": 0.10699294687842285}], "A": [0.0, {"first": 0.05428872149200709}], "B": [0.0, {"first": 0.00790054632370365}]}}]', '[{"limit": "a beta of 0", "tickers": [], "cost": "Without it, 2.83% of the portfolio would move: forecast risk 5.02% instead of 4.88%, in-sample risk 4.44% instead of 4.39%, expected return 19.79% instead of 19.39%.", "figures": {"forecast_risk": [0.04883945486252952, 0.050211540481775], "predicted_risk": [0.043901646879169545, 0.044353154470121545], "expected_return": [0.1939197353731886, 0.19792292720427213]}, "moved": 0.028294000052621397}]', true),
	(3, NULL, '[{"kind": "first", "cause": "first purchase", "stopped_by": null, "tickers": {"A": [0.0, {"first": 0.6}], "C": [0.0, {"first": 0.4}]}}]', '[]', true),
	(4, NULL, '[{"kind": "first", "cause": "first purchase", "stopped_by": null, "tickers": {"B": [0.0, {"first": 0.3797454455221541}], "A": [0.0, {"first": 0.2637820513298834}], "D": [0.0, {"first": 0.20634787724685535}], "C": [0.0, {"first": 0.15012462590110714}]}}]', '[]', true),
	(5, 2, '[{"kind": "signal", "cause": "signal: new expected returns", "stopped_by": null, "tickers": {"A": [0.05428872149200709, {"signal": -0.15654752296487218, "drift": 0.0008766314851545096, "risk": 0.016821311481713896, "costs": -0.000191185983469018}], "B": [0.00790054632370365, {"signal": 0.07863863918340953, "drift": -0.00012806219287159193, "risk": 0.030969253723547474, "costs": 0.00020995509625258701}], "C": [0.10699294687842285, {"signal": 0.039280591343446136, "drift": -0.003361913560225707, "risk": -0.0033825170572124585, "costs": 0.00032418193600369793}]}}, {"kind": "risk", "cause": "risk: new estimates", "stopped_by": null, "tickers": {"D": [-0.16918221469413364, {"risk": -0.04440804814804883, "drift": 4.30064636347538e-07, "costs": -0.00034295104878728777, "signal": 0.03862829243801666}]}}]', '[{"limit": "a beta of 0", "tickers": [], "cost": "Without it, 20.59% of the portfolio would move: forecast risk 8.78% instead of 5.44%, in-sample risk 7.19% instead of 5.28%, expected return 52.06% instead of 28.03%, turnover 23.39% instead of 14.39%.", "figures": {"forecast_risk": [0.054376935208275474, 0.08781719682718912], "predicted_risk": [0.05276664599549498, 0.07186546758061241], "expected_return": [0.2802584281433815, 0.5205547046837886], "turnover": [0.14385658557400277, 0.23391342582468436]}, "moved": 0.2058689027552027}]', true);
INSERT INTO public.holdings_import VALUES
	(1, 'core', '2023-02-07', '2027-01-04 17:59:55.84764+00', 5, 500, '{"A": 30.0, "D": 20.0}', '{"A": 93.27, "D": 84.05}', '{}', '{}', '{}', 1);
INSERT INTO public.instrument VALUES
	(5, 'files of core', 'E', NULL, '2022-03-28', '2023-01-03', '2023-01-31', NULL, NULL, NULL, 1),
	(1, 'files of core', 'A', NULL, '2018-04-30', '2023-01-03', '2023-02-09', NULL, NULL, NULL, 0),
	(3, 'files of core', 'C', NULL, '2018-04-30', '2023-01-03', '2023-02-09', NULL, NULL, NULL, 0),
	(2, 'files of core', 'B', NULL, '2022-03-28', '2023-01-03', '2023-02-09', NULL, NULL, NULL, 0),
	(4, 'files of core', 'D', NULL, '2022-03-28', '2023-01-03', '2023-02-09', NULL, NULL, NULL, 0);
INSERT INTO public.journal_entry VALUES
	('savings', 1, '2023-02-03', 'deposit', '{}', '{"": "20000"}', '', '', '{"by_hand": true}', false, NULL, 'operator', 'example', '2027-01-04 17:59:40.027978+00'),
	('savings', 2, '2023-02-03', 'orders', '{}', '{}', '4a058c2c569c719cbea29deb3498037f', '2 orders for decision 3', '{"closes": {"A": 95.59, "C": 84.79}, "priced_on": {}, "revision": 2, "orders": {"ticker": ["A", "C"], "side": ["buy", "buy"], "shares": [125, 94], "price": [95.59, 84.79], "currency": [null, null], "action": ["buy", "buy"], "aim": [125.0, 94.0]}, "decision_id": 3, "for": "2023-02-06", "base_fees": 2.0, "flows": ["deposit"], "replaces": null}', false, NULL, 'operator', '', '2027-01-04 17:59:40.523164+00'),
	('savings', 3, '2023-02-06', 'fill', '{"A": "50"}', '{"": "-4752"}', '265c282717135e9d34ce11fe919cf324', 'at 95.02', '{"closes": {"A": 95.02}, "priced_on": {}, "revision": 3, "price": "95.02", "fees": {"": "1"}, "export": "symbol"}', false, NULL, 'operator', 'example', '2027-01-04 17:59:40.978305+00'),
	('savings', 4, '2023-02-06', 'fill', '{"C": "30"}', '{"": "-2551"}', '0ed6d3e497d9453d71d43d5708f62037', 'at 85.0', '{"closes": {"C": 85.0}, "priced_on": {}, "revision": 3, "price": "85.0", "fees": {"": "1"}, "export": "symbol"}', false, NULL, 'operator', 'example', '2027-01-04 17:59:40.978305+00'),
	('savings', 5, '2023-02-07', 'deposit', '{}', '{"": "101"}', '', '', '{"by_hand": true}', false, NULL, 'operator', 'example', '2027-01-04 17:59:41.657372+00'),
	('savings', 6, '2023-02-07', 'deposit', '{}', '{"": "102"}', '', '', '{"by_hand": true}', false, NULL, 'operator', 'example', '2027-01-04 17:59:42.361969+00'),
	('savings', 7, '2023-02-07', 'deposit', '{}', '{"": "103"}', '', '', '{"by_hand": true}', false, NULL, 'operator', 'example', '2027-01-04 17:59:43.083335+00'),
	('savings', 8, '2023-02-07', 'deposit', '{}', '{"": "104"}', '', '', '{"by_hand": true}', false, NULL, 'operator', 'example', '2027-01-04 17:59:43.790208+00'),
	('savings', 9, '2023-02-07', 'deposit', '{}', '{"": "105"}', '', '', '{"by_hand": true}', false, NULL, 'operator', 'example', '2027-01-04 17:59:44.747948+00'),
	('savings', 10, '2023-02-07', 'deposit', '{}', '{"": "106"}', '', '', '{"by_hand": true}', false, NULL, 'operator', 'example', '2027-01-04 17:59:45.515165+00'),
	('savings', 11, '2023-02-07', 'deposit', '{}', '{"": "107"}', '', '', '{"by_hand": true}', false, NULL, 'operator', 'example', '2027-01-04 17:59:46.139751+00'),
	('savings', 12, '2023-02-07', 'deposit', '{}', '{"": "108"}', '', '', '{"by_hand": true}', false, NULL, 'operator', 'example', '2027-01-04 17:59:46.844637+00'),
	('savings', 13, '2023-02-07', 'deposit', '{}', '{"": "109"}', '', '', '{"by_hand": true}', false, NULL, 'operator', 'example', '2027-01-04 17:59:47.643908+00'),
	('savings', 14, '2023-02-07', 'deposit', '{}', '{"": "110"}', '', '', '{"by_hand": true}', false, NULL, 'operator', 'example', '2027-01-04 17:59:48.178103+00'),
	('savings', 15, '2023-02-07', 'deposit', '{}', '{"": "111"}', '', '', '{"by_hand": true}', false, NULL, 'operator', 'example', '2027-01-04 17:59:48.695682+00'),
	('savings', 16, '2023-02-07', 'deposit', '{}', '{"": "112"}', '', '', '{"by_hand": true}', false, NULL, 'operator', 'example', '2027-01-04 17:59:49.457542+00'),
	('savings', 17, '2023-02-07', 'deposit', '{}', '{"": "113"}', '', '', '{"by_hand": true}', false, NULL, 'operator', 'example', '2027-01-04 17:59:49.920738+00'),
	('savings', 18, '2023-02-07', 'deposit', '{}', '{"": "114"}', '', '', '{"by_hand": true}', false, NULL, 'operator', 'example', '2027-01-04 17:59:50.351871+00'),
	('savings', 19, '2023-02-07', 'deposit', '{}', '{"": "115"}', '', '', '{"by_hand": true}', false, NULL, 'operator', 'example', '2027-01-04 17:59:50.701244+00'),
	('savings', 20, '2023-02-07', 'deposit', '{}', '{"": "116"}', '', '', '{"by_hand": true}', false, NULL, 'operator', 'example', '2027-01-04 17:59:51.088376+00'),
	('savings', 21, '2023-02-07', 'deposit', '{}', '{"": "117"}', '', '', '{"by_hand": true}', false, NULL, 'operator', 'example', '2027-01-04 17:59:51.763184+00'),
	('savings', 22, '2023-02-07', 'deposit', '{}', '{"": "118"}', '', '', '{"by_hand": true}', false, NULL, 'operator', 'example', '2027-01-04 17:59:52.47755+00'),
	('savings', 23, '2023-02-07', 'deposit', '{}', '{"": "119"}', '', '', '{"by_hand": true}', false, NULL, 'operator', 'example', '2027-01-04 17:59:54.081702+00'),
	('savings', 24, '2023-02-07', 'deposit', '{}', '{"": "120"}', '', '', '{"by_hand": true}', false, NULL, 'operator', 'example', '2027-01-04 17:59:54.524044+00'),
	('savings', 25, '2023-02-07', 'reversal', '{}', '{"": "-101"}', '', 'undoes entry 5', '{}', false, 5, 'operator', 'example', '2027-01-04 17:59:55.000966+00'),
	('core', 1, '2023-02-07', 'import', '{}', '{}', '', '2 positions', '{"closes": {"A": 93.27, "D": 84.05}, "priced_on": {}, "shares": {"A": "30", "D": "20"}, "cash": {"": "500"}, "revision": 5, "unpriced": {}, "tolerance": 0.002, "accepted": false}', false, NULL, 'operator', 'example', '2027-01-04 17:59:56.028714+00'),
	('core', 2, '2023-02-07', 'opening', '{"A": "30", "D": "20"}', '{"": "500"}', 'import 1', 'found by the import in entry 1', '{}', true, NULL, '', '', '2027-01-04 17:59:56.028714+00');
INSERT INTO public.notification VALUES
	(1, 'funds', 'desk', 'targets', 'targets 3', 'funds: new targets, to be traded at the close of 2023-02-06', 'Decision 3 of 2023-02-03, by scheduler. The portfolio had no targets.
Forecast risk 18.93% a year; bought from cash.
Trades, as shares of the portfolio:
Buy A: 0.00% to 60.00% (first purchase)
Buy C: 0.00% to 40.00% (first purchase)', '2027-01-04 17:59:38.027125+00', 'waiting', 1, NULL, '2027-01-04 18:00:08.11683+00', 'The variable DESK_ADDRESS must hold one address, and has none.', NULL);
INSERT INTO public.operator_action VALUES
	(1, 'approve', 'neutral', 'decision 2', 'operator', 'example', '2027-01-04 17:59:38.359146+00'),
	(2, 'correct price', NULL, 'B on 2023-02-02 to 74.1', 'operator', 'example', '2027-01-04 17:59:38.632207+00'),
	(3, 'enter flow', 'funds', 'flow of 20,000 in savings', 'operator', 'example', '2027-01-04 17:59:40.038859+00'),
	(4, 'import fills', 'funds', '2 entries in savings', 'operator', 'example', '2027-01-04 17:59:40.993825+00'),
	(5, 'enter flow', 'funds', 'flow of 101 in savings', 'operator', 'example', '2027-01-04 17:59:41.674736+00'),
	(6, 'enter flow', 'funds', 'flow of 102 in savings', 'operator', 'example', '2027-01-04 17:59:42.386676+00'),
	(7, 'enter flow', 'funds', 'flow of 103 in savings', 'operator', 'example', '2027-01-04 17:59:43.106815+00'),
	(8, 'enter flow', 'funds', 'flow of 104 in savings', 'operator', 'example', '2027-01-04 17:59:43.814822+00'),
	(9, 'enter flow', 'funds', 'flow of 105 in savings', 'operator', 'example', '2027-01-04 17:59:44.763003+00'),
	(10, 'enter flow', 'funds', 'flow of 106 in savings', 'operator', 'example', '2027-01-04 17:59:45.529823+00'),
	(11, 'enter flow', 'funds', 'flow of 107 in savings', 'operator', 'example', '2027-01-04 17:59:46.154713+00'),
	(12, 'enter flow', 'funds', 'flow of 108 in savings', 'operator', 'example', '2027-01-04 17:59:46.866314+00'),
	(13, 'enter flow', 'funds', 'flow of 109 in savings', 'operator', 'example', '2027-01-04 17:59:47.654619+00'),
	(14, 'enter flow', 'funds', 'flow of 110 in savings', 'operator', 'example', '2027-01-04 17:59:48.200064+00'),
	(15, 'enter flow', 'funds', 'flow of 111 in savings', 'operator', 'example', '2027-01-04 17:59:48.71637+00'),
	(16, 'enter flow', 'funds', 'flow of 112 in savings', 'operator', 'example', '2027-01-04 17:59:49.469562+00'),
	(17, 'enter flow', 'funds', 'flow of 113 in savings', 'operator', 'example', '2027-01-04 17:59:49.923454+00'),
	(18, 'enter flow', 'funds', 'flow of 114 in savings', 'operator', 'example', '2027-01-04 17:59:50.357223+00'),
	(19, 'enter flow', 'funds', 'flow of 115 in savings', 'operator', 'example', '2027-01-04 17:59:50.710612+00'),
	(20, 'enter flow', 'funds', 'flow of 116 in savings', 'operator', 'example', '2027-01-04 17:59:51.109227+00'),
	(21, 'enter flow', 'funds', 'flow of 117 in savings', 'operator', 'example', '2027-01-04 17:59:51.798898+00'),
	(22, 'enter flow', 'funds', 'flow of 118 in savings', 'operator', 'example', '2027-01-04 17:59:52.520668+00'),
	(23, 'enter flow', 'funds', 'flow of 119 in savings', 'operator', 'example', '2027-01-04 17:59:54.106029+00'),
	(24, 'enter flow', 'funds', 'flow of 120 in savings', 'operator', 'example', '2027-01-04 17:59:54.548691+00'),
	(25, 'reverse entry', 'funds', 'deposit 5 of savings', 'operator', 'example', '2027-01-04 17:59:55.032462+00'),
	(26, 'import holdings', 'core', '2 positions of core on 2023-02-07', 'operator', 'example', '2027-01-04 17:59:56.042673+00'),
	(27, 'freeze', 'core', 'D in core', 'operator', 'example', '2027-01-04 17:59:56.34432+00'),
	(28, 'add user', NULL, 'reader as viewer', 'operator', 'example', '2027-01-04 17:59:58.583251+00');
INSERT INTO public.portfolio VALUES
	('neutral', '/srv/rebalancer/rebalancer.toml', true, 'files', 'files of core', 'XNYS', 60, '{"shocks": {}, "sale_volume_share": null, "membership": null, "groups": null, "signals": null, "cost_bps": 5.0, "borrow_bps": {"encoding": "utf-8-sig", "separator": null, "sheet": null, "decimal": null, "day_first": null, "date_format": null, "timezone": null, "layout": null, "add_dividends": null, "returns": null, "table": null, "date_column": null, "ticker_column": null, "price_column": null, "volume_column": null, "shares_column": null, "group_column": null, "signal_column": null, "value_column": null, "start_column": null, "end_column": null, "path": "/srv/rebalancer/borrow.csv"}, "shortable": null, "risk_free_rate": 0.0, "weights": null, "exposures": null, "market_caps": null, "factor_model": null, "benchmark": null, "views": null, "schedule": "daily", "schedule_day": "last", "schedule_month": null, "execution_lag": 1, "drift_trigger": null, "risk_trigger": null, "cooldown_days": 5, "mandate": "market_neutral", "objective": "mean_variance", "expected_returns": "historical", "constraints": [], "signal_kind": "return", "information_coefficient": 0.05, "market_risk_aversion": 2.5, "tau": 0.05, "penalty": null, "risk_aversion": 50.0, "risk_target": null, "risk_budgets": {}, "linkage": "ward", "confidence": 0.95, "max_weight": null, "bounds": {}, "no_short": [], "max_position_volume_share": null, "max_trade_volume_share": null, "do_not_trade": [], "net_band": null, "beta_band": null, "group_bounds": {}, "linear_constraints": [], "group_neutral": false, "exposure_bounds": {}, "currency_bounds": {}, "max_active_weight": null, "active_group_bounds": {}, "max_tracking_error": null, "max_gross": null, "max_turnover": null, "max_holdings": null, "min_position": null, "ucits": false, "issuers": null, "max_cvar": null, "turnover_penalty": 0.0, "impact": 0.0, "capital": null, "weigh_costs": null, "holding_period": null, "estimator": {"name": "ledoit_wolf"}, "window": 15, "expanding": false, "min_history": null, "max_unpriced": 0.25, "most_liquid": null, "liquidity_window": 252, "signal_max_age": null, "benchmark_max_unpriced": 0.0, "bands": null, "base_currency": null, "calendar": "XNYS", "guards": {"max_turnover": null, "turnover_days": 21, "max_position": null, "max_gross": null, "max_forecast_risk": null}, "require_approval": true, "separate_approver": false, "proposal_days": 3, "orders": {"lot_size": 1.0, "lots": {}, "fractional_shares": false, "cash_reserve": 0.0, "fee": 0.0, "fee_bps": 0.0, "min_order": 0.0, "do_not_buy": [], "do_not_sell": [], "cash_only": false, "rounding": "tracking_error"}, "compare": null}', '2027-01-04 17:59:37.575353+00', 6, '2023-02-09', NULL, '2023-02-09', 0, 0, '{"A": 0.05341209000685258, "B": 0.008028608516575221, "C": 0.11035486043864857, "D": -0.16918264475876996}', 0, '{"position": 0.0, "net": 0.002612914203306421, "beta": 0.0, "gross": 0.0}', '2023-02-09 21:00:00+00', '2023-02-10 21:00:00+00', '2023-02-10 21:00:00+00', NULL, '[{"ticker": "E", "day": "2023-02-01", "kind": "write_off", "ratio": null, "cash": null, "into": null, "adjusted": null}]', '[]', NULL, NULL, '', '{}', NULL),
	('core', '/srv/rebalancer/rebalancer.toml', true, 'files', 'files of core', 'XNYS', 60, '{"shocks": {}, "sale_volume_share": null, "membership": null, "groups": null, "signals": null, "cost_bps": 5.0, "borrow_bps": 0.0, "shortable": null, "risk_free_rate": 0.0, "weights": null, "exposures": null, "market_caps": null, "factor_model": null, "benchmark": null, "views": null, "schedule": "weekly", "schedule_day": "last", "schedule_month": null, "execution_lag": 1, "drift_trigger": null, "risk_trigger": null, "cooldown_days": 5, "mandate": "long_only", "objective": "min_variance", "expected_returns": "historical", "constraints": [], "signal_kind": "return", "information_coefficient": 0.05, "market_risk_aversion": 2.5, "tau": 0.05, "penalty": null, "risk_aversion": 50.0, "risk_target": null, "risk_budgets": {}, "linkage": "ward", "confidence": 0.95, "max_weight": 0.5, "bounds": {}, "no_short": [], "max_position_volume_share": null, "max_trade_volume_share": null, "do_not_trade": [], "net_band": null, "beta_band": null, "group_bounds": {}, "linear_constraints": [], "group_neutral": false, "exposure_bounds": {}, "currency_bounds": {}, "max_active_weight": null, "active_group_bounds": {}, "max_tracking_error": null, "max_gross": null, "max_turnover": null, "max_holdings": null, "min_position": null, "ucits": false, "issuers": null, "max_cvar": null, "turnover_penalty": 0.0, "impact": 0.0, "capital": null, "weigh_costs": null, "holding_period": null, "estimator": {"name": "ledoit_wolf"}, "window": 15, "expanding": false, "min_history": null, "max_unpriced": 0.25, "most_liquid": null, "liquidity_window": 252, "signal_max_age": null, "benchmark_max_unpriced": 0.0, "bands": null, "base_currency": null, "calendar": "XNYS", "guards": {"max_turnover": null, "turnover_days": 21, "max_position": null, "max_gross": null, "max_forecast_risk": null}, "require_approval": false, "separate_approver": false, "proposal_days": 3, "orders": {"lot_size": 1.0, "lots": {}, "fractional_shares": false, "cash_reserve": 0.0, "fee": 0.0, "fee_bps": 0.0, "min_order": 0.0, "do_not_buy": [], "do_not_sell": [], "cash_only": false, "rounding": "tracking_error"}, "compare": null}', '2027-01-04 17:59:37.272081+00', 6, '2023-02-09', NULL, '2023-02-09', 0, 0, '{"A": 0.5625937856385426, "D": 0.337368199915968}', 0, '{"position": 0.06259378563854257, "net": 0.10003801444548943, "gross": 0.0}', '2023-02-09 21:00:00+00', '2023-02-10 21:00:00+00', '2023-02-10 21:00:00+00', NULL, '[{"ticker": "E", "day": "2023-02-01", "kind": "write_off", "ratio": null, "cash": null, "into": null, "adjusted": null}]', '[]', NULL, NULL, '', '{}', NULL),
	('funds', '/srv/rebalancer/rebalancer.toml', true, 'files', 'files of core', 'XNYS', 60, '{"shocks": {}, "sale_volume_share": null, "membership": null, "groups": null, "signals": null, "cost_bps": 5.0, "borrow_bps": 0.0, "shortable": null, "risk_free_rate": 0.0, "weights": {"A": 0.6, "C": 0.4}, "exposures": null, "market_caps": null, "factor_model": null, "benchmark": null, "views": null, "schedule": "never", "schedule_day": "last", "schedule_month": null, "execution_lag": 1, "drift_trigger": null, "risk_trigger": null, "cooldown_days": 5, "mandate": "long_only", "objective": "fixed", "expected_returns": "historical", "constraints": [], "signal_kind": "return", "information_coefficient": 0.05, "market_risk_aversion": 2.5, "tau": 0.05, "penalty": null, "risk_aversion": 50.0, "risk_target": null, "risk_budgets": {}, "linkage": "ward", "confidence": 0.95, "max_weight": null, "bounds": {}, "no_short": [], "max_position_volume_share": null, "max_trade_volume_share": null, "do_not_trade": [], "net_band": null, "beta_band": null, "group_bounds": {}, "linear_constraints": [], "group_neutral": false, "exposure_bounds": {}, "currency_bounds": {}, "max_active_weight": null, "active_group_bounds": {}, "max_tracking_error": null, "max_gross": null, "max_turnover": null, "max_holdings": null, "min_position": null, "ucits": false, "issuers": null, "max_cvar": null, "turnover_penalty": 0.0, "impact": 0.0, "capital": null, "weigh_costs": null, "holding_period": null, "estimator": {"name": "adaptive_peers"}, "window": 1000, "expanding": false, "min_history": null, "max_unpriced": 0.25, "most_liquid": null, "liquidity_window": 252, "signal_max_age": null, "benchmark_max_unpriced": 0.0, "bands": {"absolute": 0.05, "relative": null, "tickers": {}, "groups": {}, "trade_to": "targets"}, "base_currency": null, "calendar": "XNYS", "guards": {"max_turnover": null, "turnover_days": 21, "max_position": null, "max_gross": null, "max_forecast_risk": null}, "require_approval": false, "separate_approver": false, "proposal_days": 3, "orders": {"lot_size": 1.0, "lots": {}, "fractional_shares": false, "cash_reserve": 0.0, "fee": 0.0, "fee_bps": 0.0, "min_order": 0.0, "do_not_buy": [], "do_not_sell": [], "cash_only": false, "rounding": "tracking_error"}, "compare": null}', '2027-01-04 17:59:37.823284+00', 6, '2023-02-09', NULL, '2023-02-09', 0, 0, '{"A": 0.5886161305666061, "C": 0.4113838694333938}', 0.9736211041476198, '{"position": 0.0, "net": 0.0, "gross": 0.0}', '2023-02-09 21:00:00+00', '2023-02-10 21:00:00+00', '2023-02-10 21:00:00+00', NULL, '[{"ticker": "E", "day": "2023-02-01", "kind": "write_off", "ratio": null, "cash": null, "into": null, "adjusted": null}]', '[]', NULL, NULL, '', '{}', NULL);
INSERT INTO public.recent_findings VALUES
	('funds', '[]'),
	('core', '[{"ticker": "B", "day": "2023-02-02", "kind": "manual", "detail": "passed by the screen", "settled_on": "2023-02-02", "outcome": "corrected"}]'),
	('neutral', '[{"ticker": "B", "day": "2023-02-02", "kind": "manual", "detail": "passed by the screen", "settled_on": "2023-02-02", "outcome": "corrected"}]');
INSERT INTO public.revision VALUES
	(1, 'files of core', NULL, '2027-01-04 17:59:37.193203+00'),
	(2, 'files of core', '2023-02-02', '2027-01-04 17:59:38.632369+00'),
	(3, 'files of core', '2023-02-06', '2027-01-04 17:59:40.813103+00'),
	(4, 'files of core', '2023-02-07', '2027-01-04 17:59:41.466875+00'),
	(5, 'files of core', '2023-02-06', '2027-01-04 17:59:55.494906+00'),
	(6, 'files of core', '2023-02-08', '2027-01-04 17:59:56.882647+00');
INSERT INTO public.ruling VALUES
	(2, 'B', '2023-02-02', 'correct', 74.1, NULL, NULL, NULL);
INSERT INTO public.run VALUES
	(1, 'core', 'scheduled', '2023-02-03', 'published', 'Published decision 1, effective 2023-02-06.', '2027-01-04 17:59:36.798717+00', '2027-01-04 17:59:37.529897+00', '{"fetch": 0.12823853599911672, "track": 0.12876750899886247, "rebalance": 0.11252462500124238}', 1),
	(2, 'neutral', 'scheduled', '2023-02-03', 'proposed', 'Decision 2 awaits approval.', '2027-01-04 17:59:36.798725+00', '2027-01-04 17:59:37.788915+00', '{"fetch": 1.4540999472956173e-05, "track": 0.08509302799939178, "rebalance": 0.12509361900083604}', 1),
	(3, 'funds', 'scheduled', '2023-02-03', 'published', 'Published decision 3, effective 2023-02-06.', '2027-01-04 17:59:36.798726+00', '2027-01-04 17:59:38.052993+00', '{"fetch": 4.978001015842892e-06, "track": 0.09564114000022528, "rebalance": 0.13115727399963362}', 1),
	(4, 'core', 'manual', '2023-02-03', 'published', 'Published decision 4, effective 2023-02-06.', '2027-01-04 17:59:38.710045+00', '2027-01-04 17:59:39.205499+00', '{"fetch": 0.05326720000084606, "track": 0.1348462070000096, "rebalance": 0.12352459599969734}', 2),
	(5, 'core', 'scheduled', '2023-02-09', 'unchanged', 'No rebalance is due.', '2027-01-04 17:59:56.534604+00', '2027-01-04 17:59:57.32474+00', '{"fetch": 0.06896675899952243, "track": 0.20374533500034886, "rebalance": 0.06707190700035426}', 1),
	(6, 'neutral', 'scheduled', '2023-02-09', 'proposed', 'Decision 5 awaits approval.', '2027-01-04 17:59:56.534613+00', '2027-01-04 17:59:57.74282+00', '{"fetch": 1.4041001122677699e-05, "track": 0.17997307699988596, "rebalance": 0.18732839999938733}', 2),
	(7, 'funds', 'scheduled', '2023-02-09', 'unchanged', 'No rebalance is due.', '2027-01-04 17:59:56.534614+00', '2027-01-04 17:59:58.113139+00', '{"fetch": 5.298001269693486e-06, "track": 0.1516284210010781, "rebalance": 0.09276780999971379}', 1);
INSERT INTO public.source_action VALUES
	(1, 'files of core', 'E', '2023-02-01', 'write_off', NULL, NULL, NULL);
INSERT INTO public.source_note VALUES
	('files of core', 'E', '2023-01-31', 'It was delisted with code 574 and no delisting return, so it is written off.');
INSERT INTO public.target_weight VALUES
	(1, 'A', 0.2805637062525614, 0, 0.2805637062525614, NULL, NULL),
	(1, 'B', 0.3456703257634479, 0, 0.34567032576344786, NULL, NULL),
	(1, 'C', 0.1690016726357521, 0, 0.16900167263575208, NULL, NULL),
	(1, 'D', 0.20476429534823848, 0, 0.20476429534823856, NULL, NULL),
	(2, 'A', 0.05428872149200709, 0, 0.05485818891799999, 0.33352985294550647, NULL),
	(2, 'B', 0.00790054632370365, 0, 0.0011407715701061433, 0.12077226036172935, NULL),
	(2, 'C', 0.10699294687842285, 0, 0.290021011678537, 0.7870559432254597, NULL),
	(2, 'D', -0.16918221469413364, 0, 0.653980027833357, -0.5358082389438558, NULL),
	(3, 'A', 0.6, 0, 0.5466734279103268, NULL, NULL),
	(3, 'C', 0.4, 0, 0.45332657208967314, NULL, NULL),
	(4, 'A', 0.2637820513298834, 0, 0.2637820513298834, NULL, NULL),
	(4, 'B', 0.3797454455221541, 0, 0.37974544552215417, NULL, NULL),
	(4, 'C', 0.15012462590110714, 0, 0.15012462590110712, NULL, NULL),
	(4, 'D', 0.20634787724685535, 0, 0.20634787724685538, NULL, NULL),
	(5, 'A', -0.08562867597462019, 0.05341209000685258, 0.11252266627472043, -0.21363197102305767, NULL),
	(5, 'B', 0.11771839432691322, 0.008028608516575221, 0.15935046628150182, -0.0057920799024037345, NULL),
	(5, 'C', 0.14321520310066024, 0.11035486043864857, 0.32426553037335815, 1.5897378061474021, NULL),
	(5, 'D', -0.17530492145295307, -0.16918264475876996, 0.4038613370704195, -0.19949592168146965, NULL);
INSERT INTO public.track_day VALUES
	('core', '2023-02-06', 4, -0.0004999999999999999, 0, 0.9995, 0.0004999999999999449, 0.0004999999999999999, 0.49999999999999994, 0.9999999999999999, 0.9999999999999999, 0, NULL, NULL, NULL, '{"A": 0.2637820513298834, "B": 0.3797454455221541, "C": 0.15012462590110714, "D": 0.20634787724685535}', false, NULL, NULL, NULL, NULL, NULL, NULL),
	('core', '2023-02-07', 4, 0.002476504725983819, 0.003211187474380761, 1.0019752664736208, 0, 0, 0, 0.8995802454258801, 0.8995802454258801, 0.4796601941362013, NULL, NULL, NULL, '{"A": 0.5619690305476893, "D": 0.3376112148781908}', false, NULL, NULL, NULL, NULL, NULL, NULL),
	('core', '2023-02-08', 4, 0.007511397642144146, 0.00717597956239352, 1.0095015011276975, 0, 0, 0, 0.9003289145818798, 0.9003289145818798, 0.48003452871420116, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL),
	('core', '2023-02-09', 4, -0.0036678959433866787, 6.905919603694688e-05, 1.0057987546668685, 0.0036678959433866787, 0, 0, 0.8999619855545107, 0.8999619855545107, 0.4798510642005165, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL),
	('neutral', '2023-02-06', 2, -0.0001691822146941336, 0, 0.9998308177853059, 0.00016918221469408579, 0.0001691822146941336, 0.1691822146941336, 0.3383644293882672, -5.551115123125783e-17, 0, NULL, NULL, NULL, '{"A": 0.05428872149200709, "B": 0.00790054632370365, "C": 0.10699294687842285, "D": -0.16918221469413364}', false, NULL, NULL, NULL, NULL, NULL, NULL),
	('neutral', '2023-02-07', 2, 0.0013228681254302543, 0.003211187474380761, 1.001153462104977, 0, 2.014073984453972e-06, 0, 0.3390798002593302, 0.001323131870437536, 0.0017318118624691575, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL),
	('neutral', '2023-02-08', 2, 0.0004287044266511053, 0.00717597956239352, 1.0015826610259384, 0, 2.0104563594576945e-06, 0, 0.3406102354567456, 0.0017530951937782533, 0.0016227999280393158, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL),
	('neutral', '2023-02-09', 2, 0.000860049237609628, 6.905919603694688e-05, 1.0024440714299567, 0, 2.017006787279568e-06, 0, 0.34097820372084636, 0.0026129142033064403, 0.0021835186514440608, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL),
	('funds', '2023-02-06', 3, -0.0005, 0, 0.9995, 0.0004999999999999449, 0.0005, 0.5, 1, 1, 0, NULL, NULL, NULL, '{"A": 0.6, "C": 0.4}', false, NULL, NULL, NULL, NULL, NULL, NULL),
	('funds', '2023-02-07', 3, -0.0030032463753761895, 0.0008502358636571228, 0.9964982552478115, 0.0035017447521884515, 0, 0, 1, 1, 0.009276216136167942, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL),
	('funds', '2023-02-08', 3, 0.008002837717456801, 0.007305116029460934, 1.0044730690702885, 0, 0, 0, 1, 1, 0.0074316243206409005, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL),
	('funds', '2023-02-09', 3, 0.0005232449929866156, 0.002039389132697522, 1.0049986545742695, 0, 0, 0, 1, 1, 0.011383869433393812, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.trading_freeze VALUES
	('core', 'D', 'operator', 'example', '2027-01-04 17:59:56.355004+00');
SELECT pg_catalog.setval('public.bar_pack_id_seq', 5, true);
SELECT pg_catalog.setval('public.comparison_id_seq', 1, true);
SELECT pg_catalog.setval('public.decision_id_seq', 5, true);
SELECT pg_catalog.setval('public.holdings_import_id_seq', 1, true);
SELECT pg_catalog.setval('public.instrument_id_seq', 5, true);
SELECT pg_catalog.setval('public.notification_id_seq', 1, true);
SELECT pg_catalog.setval('public.operator_action_id_seq', 28, true);
SELECT pg_catalog.setval('public.revision_id_seq', 6, true);
SELECT pg_catalog.setval('public.run_id_seq', 7, true);
SELECT pg_catalog.setval('public.source_action_id_seq', 1, true);
ALTER TABLE ONLY public.account_checkpoint
    ADD CONSTRAINT account_checkpoint_pkey PRIMARY KEY (account);
ALTER TABLE ONLY public.account
    ADD CONSTRAINT account_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.bar_pack
    ADD CONSTRAINT bar_pack_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.bar
    ADD CONSTRAINT bar_pkey PRIMARY KEY (instrument_id, day, revision_id);
ALTER TABLE ONLY public.borrowing_fee
    ADD CONSTRAINT borrowing_fee_pkey PRIMARY KEY (portfolio, day);
ALTER TABLE ONLY public.comparison
    ADD CONSTRAINT comparison_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.comparison_row
    ADD CONSTRAINT comparison_row_pkey PRIMARY KEY (comparison_id, mandate, candidate);
ALTER TABLE ONLY public.console_credential
    ADD CONSTRAINT console_credential_pkey PRIMARY KEY (digest);
ALTER TABLE ONLY public.console_user
    ADD CONSTRAINT console_user_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.decision
    ADD CONSTRAINT decision_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.decision_reasons
    ADD CONSTRAINT decision_reasons_pkey PRIMARY KEY (decision_id);
ALTER TABLE ONLY public.decision
    ADD CONSTRAINT decision_request_id_key UNIQUE (request_id);
ALTER TABLE ONLY public.holdings_import
    ADD CONSTRAINT holdings_import_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.instrument
    ADD CONSTRAINT instrument_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.journal_entry
    ADD CONSTRAINT journal_entry_pkey PRIMARY KEY (account, id);
ALTER TABLE ONLY public.notification
    ADD CONSTRAINT notification_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.operator_action
    ADD CONSTRAINT operator_action_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.portfolio
    ADD CONSTRAINT portfolio_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.recent_findings
    ADD CONSTRAINT recent_findings_pkey PRIMARY KEY (portfolio);
ALTER TABLE ONLY public.revision
    ADD CONSTRAINT revision_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.ruling
    ADD CONSTRAINT ruling_pkey PRIMARY KEY (revision_id);
ALTER TABLE ONLY public.run
    ADD CONSTRAINT run_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.source_action
    ADD CONSTRAINT source_action_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.source_note
    ADD CONSTRAINT source_note_pkey PRIMARY KEY (price_set, ticker, day);
ALTER TABLE ONLY public.target_weight
    ADD CONSTRAINT target_weight_pkey PRIMARY KEY (decision_id, ticker);
ALTER TABLE ONLY public.track_day
    ADD CONSTRAINT track_day_pkey PRIMARY KEY (portfolio, day);
ALTER TABLE ONLY public.trading_freeze
    ADD CONSTRAINT trading_freeze_pkey PRIMARY KEY (portfolio, ticker);
CREATE INDEX decisions_by_status ON public.decision USING btree (portfolio, status, id);
CREATE INDEX ix_account_portfolio ON public.account USING btree (portfolio);
CREATE INDEX ix_comparison_portfolio ON public.comparison USING btree (portfolio);
CREATE INDEX ix_holdings_import_portfolio ON public.holdings_import USING btree (portfolio);
CREATE UNIQUE INDEX one_instrument_a_ticker ON public.instrument USING btree (price_set, ticker);
CREATE UNIQUE INDEX one_notification_an_event ON public.notification USING btree (portfolio, receiver, key);
CREATE UNIQUE INDEX one_reversal_an_entry ON public.journal_entry USING btree (account, reverses);
CREATE UNIQUE INDEX one_scheduled_decision_a_day ON public.decision USING btree (portfolio, as_of) WHERE (((triggered_by)::text <> ALL ((ARRAY['manual'::character varying, 'corrected'::character varying])::text[])) AND ((status)::text <> 'expired'::text));
CREATE INDEX packs_by_shelf ON public.bar_pack USING btree (shelf, last_day, first_day, revision_id);
CREATE INDEX runs_by_outcome ON public.run USING btree (portfolio, outcome, id);
CREATE INDEX waiting_notifications ON public.notification USING btree (portfolio) WHERE ((status)::text = 'waiting'::text);
CREATE TRIGGER journal_no_change BEFORE DELETE OR UPDATE OR TRUNCATE ON public.journal_entry FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_journal_change();
ALTER TABLE ONLY public.account_checkpoint
    ADD CONSTRAINT account_checkpoint_account_fkey FOREIGN KEY (account) REFERENCES public.account(name);
ALTER TABLE ONLY public.account
    ADD CONSTRAINT account_portfolio_fkey FOREIGN KEY (portfolio) REFERENCES public.portfolio(name);
ALTER TABLE ONLY public.borrowing_fee
    ADD CONSTRAINT borrowing_fee_portfolio_fkey FOREIGN KEY (portfolio) REFERENCES public.portfolio(name);
ALTER TABLE ONLY public.comparison_row
    ADD CONSTRAINT comparison_row_comparison_id_fkey FOREIGN KEY (comparison_id) REFERENCES public.comparison(id);
ALTER TABLE ONLY public.console_credential
    ADD CONSTRAINT console_credential_user_name_fkey FOREIGN KEY (user_name) REFERENCES public.console_user(name);
ALTER TABLE ONLY public.decision
    ADD CONSTRAINT decision_portfolio_fkey FOREIGN KEY (portfolio) REFERENCES public.portfolio(name);
ALTER TABLE ONLY public.decision_reasons
    ADD CONSTRAINT decision_reasons_decision_id_fkey FOREIGN KEY (decision_id) REFERENCES public.decision(id);
ALTER TABLE ONLY public.decision_reasons
    ADD CONSTRAINT decision_reasons_since_id_fkey FOREIGN KEY (since_id) REFERENCES public.decision(id);
ALTER TABLE ONLY public.holdings_import
    ADD CONSTRAINT holdings_import_portfolio_fkey FOREIGN KEY (portfolio) REFERENCES public.portfolio(name);
ALTER TABLE ONLY public.journal_entry
    ADD CONSTRAINT journal_entry_account_fkey FOREIGN KEY (account) REFERENCES public.account(name);
ALTER TABLE ONLY public.notification
    ADD CONSTRAINT notification_portfolio_fkey FOREIGN KEY (portfolio) REFERENCES public.portfolio(name);
ALTER TABLE ONLY public.recent_findings
    ADD CONSTRAINT recent_findings_portfolio_fkey FOREIGN KEY (portfolio) REFERENCES public.portfolio(name);
ALTER TABLE ONLY public.ruling
    ADD CONSTRAINT ruling_revision_id_fkey FOREIGN KEY (revision_id) REFERENCES public.revision(id);
ALTER TABLE ONLY public.run
    ADD CONSTRAINT run_portfolio_fkey FOREIGN KEY (portfolio) REFERENCES public.portfolio(name);
ALTER TABLE ONLY public.target_weight
    ADD CONSTRAINT target_weight_decision_id_fkey FOREIGN KEY (decision_id) REFERENCES public.decision(id);
ALTER TABLE ONLY public.track_day
    ADD CONSTRAINT track_day_decision_id_fkey FOREIGN KEY (decision_id) REFERENCES public.decision(id);
ALTER TABLE ONLY public.track_day
    ADD CONSTRAINT track_day_portfolio_fkey FOREIGN KEY (portfolio) REFERENCES public.portfolio(name);

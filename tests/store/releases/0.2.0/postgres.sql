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
CREATE VIEW public.current_target_weights AS
SELECT
    NULL::character varying AS portfolio,
    NULL::character varying AS ticker,
    NULL::double precision AS weight,
    NULL::date AS as_of,
    NULL::date AS effective_on,
    NULL::integer AS decision_id,
    NULL::timestamp with time zone AS published_at,
    NULL::boolean AS frozen,
    NULL::boolean AS simulated;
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
CREATE TABLE public.target_weight (
    decision_id integer NOT NULL,
    ticker character varying NOT NULL,
    weight double precision NOT NULL,
    previous_weight double precision NOT NULL,
    risk_share double precision NOT NULL,
    expected_return double precision,
    benchmark_weight double precision
);
CREATE TABLE public.ticker_change (
    decision_id integer NOT NULL,
    ticker character varying NOT NULL,
    since date NOT NULL,
    until date,
    called character varying,
    merged_share double precision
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
CREATE TABLE public.trading_freeze (
    portfolio character varying NOT NULL,
    ticker character varying NOT NULL,
    actor character varying NOT NULL,
    reason character varying NOT NULL,
    created_at timestamp with time zone NOT NULL
);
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
	('core', 'core', true, '2023-02-09', 4929.5, 0.6099814089536899, '2023-02-07', '2023-02-07', NULL, NULL, NULL, '{"tickers": [], "currencies": []}'),
	('savings', 'funds', true, '2023-02-09', 22113, 0.6861258083480306, '2023-02-03', '2023-02-03', NULL, NULL, NULL, '{"tickers": [], "currencies": []}');
INSERT INTO public.account_checkpoint VALUES
	('savings', '{"last_entry":25,"entries":[{"day":"2023-02-03","kind":"deposit","shares":{},"cash":{"":"20000"},"key":"","note":"","detail":{"by_hand":true},"derived":false,"reverses":null,"id":1},{"day":"2023-02-03","kind":"orders","shares":{},"cash":{},"key":"1b4004dc6b8ed4607dae1fe8a5be5186","note":"2 orders for decision 3","detail":{"closes":{"A":100.81,"F":63.75},"priced_on":{},"revision":3,"orders":{"ticker":["A","F"],"side":["buy","buy"],"shares":[119,125],"price":[100.81,63.75],"currency":[null,null],"action":["buy","buy"],"aim":[119.0,125.0]},"decision_id":3,"for":"2023-02-06","base_fees":2.0,"flows":["deposit"],"replaces":null},"derived":false,"reverses":null,"id":2}],"tickers":["A","F"],"currencies":[],"prices":"fce21ede3cdb95ce00b022710a09a579","books":{"day":"2023-02-07","opened_on":"2023-02-03","read":["A","F"],"read_from":"2023-02-03","shares":{"A":"50","F":"30"},"cash":{"":"15172.3"},"since_import":{},"recounts":{},"unpriced":[],"uncounted":0.0,"dividends":[],"units":{"A":[1.0,"2023-02-06"],"F":[1.0,"2023-02-06"]},"last_import":null,"last_reconciliation":{"differences":[],"traded":{},"paid":{},"handed_out":{},"transferred":{},"rest":{},"rest_is_small":true,"unpaid":0},"withdrawals":[],"orders":{"open":{"2":[]},"last":2,"answered":true,"flows":["deposit"]},"record":{"values":[20000.0,19998.0],"flows":{"0":20000.0,"2":2109.0},"trading":{"1":-2.0},"owed":{},"held":{"A":50.0,"F":30.0},"cash":{"":15172.3}}}}');
INSERT INTO public.alembic_version VALUES
	('0018');
INSERT INTO public.bar VALUES
	(1, '2023-01-03', 1, NULL, 102.3, NULL, NULL),
	(1, '2023-01-04', 1, 0.01397849462365608, 103.73, NULL, NULL),
	(1, '2023-01-05', 1, 0.0034705485394774804, 104.09, NULL, NULL),
	(1, '2023-01-06', 1, -0.01479488903833226, 102.55, NULL, NULL),
	(1, '2023-01-09', 1, 0.006045831301804139, 103.17, NULL, NULL),
	(1, '2023-01-10', 1, -0.02413492294271591, 100.68, NULL, NULL),
	(1, '2023-01-11', 1, -0.002681764004767717, 100.41, NULL, NULL),
	(1, '2023-01-12', 1, 0.014739567772134254, 101.89, NULL, NULL),
	(1, '2023-01-13', 1, 0, 101.89, NULL, NULL),
	(1, '2023-01-17', 1, -0.015310629109824392, 100.33, NULL, NULL),
	(1, '2023-01-18', 1, -0.0044851988438154855, 99.88, NULL, NULL),
	(1, '2023-01-19', 1, -0.002302763315979117, 99.65, NULL, NULL),
	(1, '2023-01-20', 1, -0.011640742599096976, 98.49, NULL, NULL),
	(1, '2023-01-23', 1, -0.003553660270078085, 98.14, NULL, NULL),
	(1, '2023-01-24', 1, 0.004075810067250885, 98.54, NULL, NULL),
	(1, '2023-01-25', 1, 0.0026385224274405594, 98.8, NULL, NULL),
	(1, '2023-01-26', 1, 0.002935222672064919, 99.09, NULL, NULL),
	(1, '2023-01-27', 1, 0.021192854980320863, 101.19, NULL, NULL),
	(1, '2023-01-30', 1, -0.011661231346970946, 100.01, NULL, NULL),
	(1, '2023-01-31', 1, 0.01299870012998694, 101.31, NULL, NULL),
	(1, '2023-02-01', 1, -0.0035534498075214804, 100.95, NULL, NULL),
	(1, '2023-02-02', 1, -0.0024764735017335227, 100.7, NULL, NULL),
	(1, '2023-02-03', 1, 0.0010923535253226646, 100.81, NULL, NULL),
	(2, '2023-01-03', 1, NULL, 104.91, NULL, NULL),
	(2, '2023-01-04', 1, 0.015441807263368634, 106.53, NULL, NULL),
	(2, '2023-01-05', 1, -0.006664789261241033, 105.82, NULL, NULL),
	(2, '2023-01-06', 1, 0.004347004347004413, 106.28, NULL, NULL),
	(2, '2023-01-09', 1, 0.00969138125705693, 107.31, NULL, NULL),
	(2, '2023-01-10', 1, 0.009877923772248609, 108.37, NULL, NULL),
	(2, '2023-01-11', 1, -0.014026021961797586, 106.85, NULL, NULL),
	(2, '2023-01-12', 1, 0.016658867571361702, 108.63, NULL, NULL),
	(2, '2023-01-13', 1, 0, 108.63, NULL, NULL),
	(2, '2023-01-17', 1, 0.0015649452269170805, 108.8, NULL, NULL),
	(2, '2023-01-18', 1, 0.00422794117647074, 109.26, NULL, NULL),
	(2, '2023-01-19', 1, -0.005949112209408747, 108.61, NULL, NULL),
	(2, '2023-01-20', 1, -0.0015652334039223392, 108.44, NULL, NULL),
	(2, '2023-01-23', 1, -0.010236075248985621, 107.33, NULL, NULL),
	(2, '2023-01-24', 1, -0.010900959657132225, 106.16, NULL, NULL),
	(2, '2023-01-25', 1, 0.013376036171816041, 107.58, NULL, NULL),
	(2, '2023-01-26', 1, -0.007808142777467997, 106.74, NULL, NULL),
	(2, '2023-01-27', 1, 0.01705077759040674, 108.56, NULL, NULL),
	(2, '2023-01-30', 1, -0.014554163596168013, 106.98, NULL, NULL),
	(2, '2023-01-31', 1, 0.0013086558235184675, 107.12, NULL, NULL),
	(2, '2023-02-01', 1, 0.00980209111277075, 108.17, NULL, NULL),
	(2, '2023-02-02', 1, -0.016917814551169474, 106.34, NULL, NULL),
	(2, '2023-02-03', 1, 0.009779951100244322, 107.38, NULL, NULL),
	(3, '2023-01-03', 1, NULL, 90.28, NULL, NULL),
	(3, '2023-01-04', 1, -0.0018830305715551443, 90.11, NULL, NULL),
	(3, '2023-01-05', 1, -0.00532682277216745, 89.63, NULL, NULL),
	(3, '2023-01-06', 1, 0.007586745509316151, 90.31, NULL, NULL),
	(3, '2023-01-09', 1, -0.0005536485439042726, 90.26, NULL, NULL),
	(3, '2023-01-10', 1, -0.017504985597163736, 88.68, NULL, NULL),
	(3, '2023-01-11', 1, 0.005751014884979533, 89.19, NULL, NULL),
	(3, '2023-01-12', 1, 0.020181634712411745, 90.99, NULL, NULL),
	(3, '2023-01-13', 1, -0.0064842290361577515, 90.4, NULL, NULL),
	(3, '2023-01-17', 1, -0.00763274336283204, 89.71, NULL, NULL),
	(3, '2023-01-18', 1, -0.012261732248355806, 88.61, NULL, NULL),
	(3, '2023-01-19', 1, -0.018508069066696775, 86.97, NULL, NULL),
	(3, '2023-01-20', 1, 0.001494768310911665, 87.1, NULL, NULL),
	(3, '2023-01-23', 1, 0.018369690011481143, 88.7, NULL, NULL),
	(3, '2023-01-24', 1, -0.021758737316798227, 86.77, NULL, NULL),
	(3, '2023-01-25', 1, 0.007260573931082259, 87.4, NULL, NULL),
	(3, '2023-01-26', 1, -0.017162471395881007, 85.9, NULL, NULL),
	(3, '2023-01-27', 1, 0.002444703143189786, 86.11, NULL, NULL),
	(3, '2023-01-30', 1, -0.005690396005109677, 85.62, NULL, NULL),
	(3, '2023-01-31', 1, -0.005839757066106066, 85.12, NULL, NULL),
	(3, '2023-02-01', 1, -0.011983082706767068, 84.1, NULL, NULL),
	(3, '2023-02-02', 1, -0.025326991676575483, 81.97, NULL, NULL),
	(3, '2023-02-03', 1, 0.02586312065389773, 84.09, NULL, NULL),
	(4, '2023-01-03', 1, NULL, 68.96, NULL, NULL),
	(4, '2023-01-04', 1, 0.015226218097448063, 70.01, NULL, NULL),
	(4, '2023-01-05', 1, -0.0008570204256534986, 69.95, NULL, NULL),
	(4, '2023-01-06', 1, 0.030164403145103602, 72.06, NULL, NULL),
	(4, '2023-01-09', 1, -0.009297807382736667, 71.39, NULL, NULL),
	(4, '2023-01-10', 1, -0.013307185880375494, 70.44, NULL, NULL),
	(4, '2023-01-11', 1, 0.002129471890971013, 70.59, NULL, NULL),
	(4, '2023-01-12', 1, 0.012466355007791474, 71.47, NULL, NULL),
	(4, '2023-01-13', 1, -0.015670910871694477, 70.35, NULL, NULL),
	(4, '2023-01-17', 1, -0.014214641080312673, 69.35, NULL, NULL),
	(4, '2023-01-18', 1, -0.002307137707281859, 69.19, NULL, NULL),
	(4, '2023-01-19', 1, -0.020089608324902475, 67.8, NULL, NULL),
	(4, '2023-01-20', 1, -0.010471976401179806, 67.09, NULL, NULL),
	(4, '2023-01-23', 1, -0.008197943061559076, 66.54, NULL, NULL),
	(4, '2023-01-24', 1, 0.012323414487526163, 67.36, NULL, NULL),
	(4, '2023-01-25', 1, 0.019299287410926347, 68.66, NULL, NULL),
	(4, '2023-01-26', 1, -0.00407806583163417, 68.38, NULL, NULL),
	(4, '2023-01-27', 1, 0.04226381983035976, 71.27, NULL, NULL),
	(4, '2023-01-30', 1, -0.00589308264346855, 70.85, NULL, NULL),
	(4, '2023-01-31', 1, -0.016937191249117745, 69.65, NULL, NULL),
	(4, '2023-02-01', 1, -0.017946877243359638, 68.4, NULL, NULL),
	(4, '2023-02-02', 1, -0.045906432748538006, 65.26, NULL, NULL),
	(4, '2023-02-03', 1, 0.03447747471651863, 67.51, NULL, NULL),
	(5, '2023-01-03', 1, NULL, 65.11, NULL, NULL),
	(5, '2023-01-04', 1, 0.03747504223621556, 67.55, NULL, NULL),
	(5, '2023-01-05', 1, 0.006513693560325606, 67.99, NULL, NULL),
	(5, '2023-01-06', 1, 0.017355493454920046, 69.17, NULL, NULL),
	(5, '2023-01-09', 1, 0.0023131415353476736, 69.33, NULL, NULL),
	(5, '2023-01-10', 1, -0.013702581854896922, 68.38, NULL, NULL),
	(5, '2023-01-11', 1, 0.002193623866627803, 68.53, NULL, NULL),
	(5, '2023-01-12', 1, -0.010652269079235444, 67.8, NULL, NULL),
	(5, '2023-01-13', 1, 0.006637168141592875, 68.25, NULL, NULL),
	(5, '2023-01-17', 1, -0.002783882783882752, 68.06, NULL, NULL),
	(5, '2023-01-18', 1, 0.003820158683514485, 68.32, NULL, NULL),
	(5, '2023-01-19', 1, -0.014490632318501118, 67.33, NULL, NULL),
	(5, '2023-01-20', 1, -0.021090152977870202, 65.91, NULL, NULL),
	(5, '2023-01-23', 1, 0.005158549537247925, 66.25, NULL, NULL),
	(5, '2023-01-24', 1, -0.01781132075471703, 65.07, NULL, NULL),
	(5, '2023-01-25', 1, 0.009835561702781659, 65.71, NULL, NULL),
	(5, '2023-01-26', 1, -0.012022523208035207, 64.92, NULL, NULL),
	(5, '2023-01-27', 1, -0.006931608133086908, 64.47, NULL, NULL),
	(5, '2023-01-30', 1, 0.009771986970684043, 65.1, NULL, NULL),
	(5, '2023-01-31', 1, -0.024116743471582103, 63.53, NULL, NULL),
	(6, '2023-01-03', 2, NULL, 68.72, NULL, NULL),
	(6, '2023-01-04', 2, 0.004220023282887064, 69.01, NULL, NULL),
	(6, '2023-01-05', 2, -0.01912766265758592, 67.69, NULL, NULL),
	(6, '2023-01-06', 2, 0.005318363126015635, 68.05, NULL, NULL),
	(6, '2023-01-09', 2, -0.0096987509184423, 67.39, NULL, NULL),
	(6, '2023-01-10', 2, -0.015580946728001144, 66.34, NULL, NULL),
	(6, '2023-01-11', 2, 0.012059089538739798, 67.14, NULL, NULL),
	(6, '2023-01-12', 2, 0.009681263032469634, 67.79, NULL, NULL),
	(6, '2023-01-13', 2, 0.006343118454049224, 68.22, NULL, NULL),
	(6, '2023-01-17', 2, -0.012899442978598574, 67.34, NULL, NULL),
	(6, '2023-01-18', 2, -0.0029700029700030495, 67.14, NULL, NULL),
	(6, '2023-01-19', 2, -0.016234733392910372, 66.05, NULL, NULL),
	(6, '2023-01-20', 2, -0.022407267221801752, 64.57, NULL, NULL),
	(6, '2023-01-23', 2, 0.0027876722936348575, 64.75, NULL, NULL),
	(6, '2023-01-24', 2, -0.01915057915057916, 63.51, NULL, NULL),
	(6, '2023-01-25', 2, 0.002361832782239004, 63.66, NULL, NULL),
	(6, '2023-01-26', 2, 0.024191014765944097, 65.2, NULL, NULL),
	(6, '2023-01-27', 2, 0.0027607361963188914, 65.38, NULL, NULL),
	(6, '2023-01-30', 2, -0.003976751300091674, 65.12, NULL, NULL),
	(6, '2023-01-31', 2, -0.017352579852579875, 63.99, NULL, NULL),
	(6, '2023-02-01', 2, -0.0042194092827004814, 63.72, NULL, NULL),
	(6, '2023-02-02', 2, -0.043942247332077744, 60.92, NULL, NULL),
	(6, '2023-02-03', 2, 0.0464543663821404, 63.75, NULL, NULL),
	(1, '2023-02-06', 4, 0.0029758952484872925, 101.11, NULL, NULL),
	(6, '2023-02-06', 4, -0.01741176470588235, 62.64, NULL, NULL),
	(1, '2023-02-07', 5, 0.009099001087924163, 102.03, NULL, NULL),
	(6, '2023-02-07', 5, -0.006545338441890203, 62.23, NULL, NULL),
	(2, '2023-02-06', 6, 0.00735704972993112, 108.17, NULL, NULL),
	(2, '2023-02-07', 6, -0.01090875473791264, 106.99, NULL, NULL),
	(3, '2023-02-06', 6, 0.0017838030681411876, 84.24, NULL, NULL),
	(3, '2023-02-07', 6, 0.0035612535612536966, 84.54, NULL, NULL),
	(4, '2023-02-06', 6, -0.00355502888460979, 67.27, NULL, NULL),
	(4, '2023-02-07', 6, 0.013081611416679184, 68.15, NULL, NULL),
	(1, '2023-02-08', 8, 0.001078114280113729, 102.14, NULL, NULL),
	(1, '2023-02-09', 8, -0.0018601918934795236, 101.95, NULL, NULL),
	(2, '2023-02-08', 8, 0.025703336760444895, 109.74, NULL, NULL),
	(2, '2023-02-09', 8, 0.002095862948788163, 109.97, NULL, NULL),
	(3, '2023-02-08', 8, 0.014312751360302745, 85.75, NULL, NULL),
	(3, '2023-02-09', 8, 0.0012827988338193208, 85.86, NULL, NULL),
	(4, '2023-02-08', 8, 0.0011738811445340946, 68.23, NULL, NULL),
	(4, '2023-02-09', 8, 0.00469001905320221, 68.55, NULL, NULL),
	(6, '2023-02-08', 9, 0.0049815201671219445, 62.54, NULL, NULL),
	(6, '2023-02-09', 9, -0.017588743204349222, 61.44, NULL, NULL);
INSERT INTO public.bar_pack VALUES
	(1, 0, 1, '2023-01-03', '2023-02-03', 'total_return close', '\x01000000a04b0000000000000000f87f333333333393594001000000a14b0000001d0ccac1a08c3f1f85eb51b8ee594001000000a24b000000543d8f446e6c3ff6285c8fc2055a4001000000a34b0000806a8a64c84c8ebf3333333333a3594001000000a64b0000007e7e7b83c3783f7b14ae47e1ca594001000000a74b0000c0f9eb42d3b698bfec51b81e852b594001000000a84b0000002f461611f865bf0ad7a3703d1a594001000000a94b000000d54e4cc72f8e3f295c8fc2f578594001000000aa4b00000000000000000000295c8fc2f578594001000000ae4b0000808a76da2d5b8fbf85eb51b81e15594001000000af4b0000009a9a65125f72bfb81e85eb51f8584001000000b04b000000ec3da43edd62bf9a99999999e9584001000000b14b0000803c1d061ad787bf8fc2f5285c9f584001000000b44b000000ba83d4901c6dbf295c8fc2f588584001000000b54b000000c818efcbb1703fc3f5285c8fa2584001000000b64b000000cc23f1619d653f3333333333b3584001000000b74b0000008241ac9b0b683ff6285c8fc2c5584001000000b84b00008088326c94b3953f5c8fc2f5284c594001000000bb4b0000c07121fad7e187bf713d0ad7a300594001000000bc4b0000002797ff0f9f8a3fa4703d0ad753594001000000bd4b000000d3c2d61f1c6dbfcdcccccccc3c594001000000be4b0000002061968a4964bfcdcccccccc2c594001000000bf4b00000000afaaa9e5513fa4703d0ad733594002000000a04b0000000000000000f87f0ad7a3703d3a5a4002000000a14b000000997f49f49f8f3f52b81e85eba15a4002000000a24b0000009496be894c7bbf14ae47e17a745a4002000000a34b0000006318182ace713f52b81e85eb915a4002000000a64b000080c16a2c13d9833fa4703d0ad7d35a4002000000a74b000080fa6e7ce03a843f48e17a14ae175b4002000000a84b00000081f3ccacb98cbf6666666666b65a4002000000a94b0000c02ba1ad050f913fb81e85eb51285b4002000000aa4b00000000000000000000b81e85eb51285b4002000000ae4b000000fc7424dba3593f3333333333335b4002000000af4b0000005251515151713f713d0ad7a3505b4002000000b04b0000800613a6185e78bfd7a3703d0a275b4002000000b14b000000f2f29110a559bf5c8fc2f5281c5b4002000000b44b0000006678c3a6f684bf85eb51b81ed55a4002000000b54b0000c078c7093e5386bf0ad7a3703d8a5a4002000000b64b000080b6432fe5648b3f85eb51b81ee55a4002000000b74b00008094f25d6efb7fbf8fc2f5285caf5a4002000000b84b000040197d50c275913fa4703d0ad7235b4002000000bb4b0000c05354c592ce8dbf1f85eb51b8be5a4002000000bc4b000000c8ad7de670553f48e17a14aec75a4002000000bd4b0000001718661e13843f7b14ae47e10a5b4002000000be4b00008046de50e75291bff6285c8fc2955a4002000000bf4b000000650ed18207843fb81e85eb51d85a4003000000a04b0000000000000000f87f52b81e85eb91564003000000a14b0000007c38ae00da5ebfd7a3703d0a87564003000000a24b0000009a911994d175bfb81e85eb5168564003000000a34b00000087877d47137f3fa4703d0ad793564003000000a64b000000acdc31572442bf713d0ad7a390564003000000a74b00002088a0b2d3ec91bfec51b81e852b564003000000a84b000000c4984d608e773f5c8fc2f5284c564003000000a94b0000404c47947eaa943f8fc2f5285cbf564003000000aa4b000000b166fa348f7abf9a9999999999564003000000ae4b00000039f4f182437fbf3d0ad7a3706d564003000000af4b000000f2fdd7ad1c89bfd7a3703d0a27564003000000b04b0000c00e6a7dc7f392bfae47e17a14be554003000000b14b0000006cab40837d583f6666666666c6554003000000b44b0000800e590781cf923fcdcccccccc2c564003000000b54b0000402cb624ec4796bfe17a14ae47b1554003000000b64b000000d6587943bd7d3f9a99999999d9554003000000b74b0000a09374f5099391bf9a9999999979554003000000b84b000000ba8c01ea06643fd7a3703d0a87554003000000bb4b0000804ae40bd04e77bf48e17a14ae67554003000000bc4b00008021d9d96deb77bf48e17a14ae47554003000000bd4b00000089a522968a88bf666666666606554003000000be4b000040ecd3a351ef99bfae47e17a147e544003000000bf4b0000002386a5dc7b9a3ff6285c8fc205554004000000a04b0000000000000000f87f3d0ad7a3703d514004000000a14b000080942966ec2e8f3f713d0ad7a380514004000000a24b000000b09f5935154cbfcdcccccccc7c514004000000a34b000080db0bd46ae39e3fa4703d0ad703524004000000a64b0000c01f1195ba0a83bf295c8fc2f5d8514004000000a74b000080984341cc408bbf5c8fc2f5289c514004000000a84b000000a22484d371613ff6285c8fc2a5514004000000a94b0000006778d8f587893fae47e17a14de514004000000aa4b0000e013c506090c90bf666666666696514004000000ae4b0000c0ba83d4901c8dbf666666666656514004000000af4b0000002e01206be662bf5c8fc2f5284c514004000000b04b000080c8faca5e9294bf3333333333f3504004000000b14b0000002557e1547285bff6285c8fc2c5504004000000b44b0000003dc04a15ca80bfc3f5285c8fa2504004000000b54b0000808197b1043d893fd7a3703d0ad7504004000000b64b0000006b104131c3933f0ad7a3703d2a514004000000b74b0000007c0b7629b470bfb81e85eb5118514004000000b84b0000c06bf3779aa3a53fe17a14ae47d1514004000000bb4b000080049f53582378bf6666666666b6514004000000bc4b0000601501aafb5791bf9a9999999969514004000000bd4b0000a05e4d8baa6092bf9a9999999919514004000000be4b00001078a9460c81a7bf713d0ad7a350504004000000bf4b0000a054b61408a7a13f713d0ad7a3e0504005000000a04b0000000000000000f87fd7a3703d0a47504005000000a14b0000403ba4c1ed2fa33f3333333333e3504005000000a24b00000090154d1aae7a3f8fc2f5285cff504005000000a34b000040e62d73a3c5913f7b14ae47e14a514005000000a64b000000ced96702f3623f85eb51b81e55514005000000a74b0000c017806719108cbfb81e85eb5118514005000000a84b000000608ad85cf8613f52b81e85eb21514005000000a94b0000808b965adbd085bf3333333333f3504005000000aa4b000000f9b241932f7b3f000000000010514005000000ae4b000000d367b039ce66bfa4703d0ad703514005000000af4b000000288f13744b6f3f14ae47e17a14514005000000b04b0000402640bf43ad8dbf85eb51b81ed5504005000000b14b0000c0f83a35a89895bf0ad7a3703d7a504005000000b44b0000009aea982121753f000000000090504005000000b54b000000708f80213d92bf14ae47e17a44504005000000b64b00008055cfbeaa24843f3d0ad7a3706d504005000000b74b00004088f3bf439f88bf7b14ae47e13a504005000000b84b00008040d86351647cbfae47e17a141e504005000000bb4b000000f1a5e35503843f666666666646504005000000bc4b0000c061fc410fb298bfa4703d0ad7c34f40'),
	(2, 0, 2, '2023-01-03', '2023-02-03', 'total_return close', '\x06000000a04b0000000000000000f87fae47e17a142e514006000000a14b00000051d0df0349713f713d0ad7a340514006000000a24b000020c540b6339693bf5c8fc2f528ec504006000000a34b000000a11c3bb5c8753f333333333303514006000000a64b000000d80d50f0dc83bf295c8fc2f5d8504006000000a74b0000c0901945e7e88fbff6285c8fc295504006000000a84b000000e481996fb2883f295c8fc2f5c8504006000000a94b00000011de20c5d3833fc3f5285c8ff2504006000000aa4b0000006709e53dfb793fae47e17a140e514006000000ae4b0000c06bd6ed056b8abff6285c8fc2d5504006000000af4b0000008601348c5468bf295c8fc2f5c8504006000000b04b0000a064ed83d69f90bf333333333383504006000000b14b00006038a43feef196bf14ae47e17a24504006000000b44b000000faa82a2cd6663f000000000030504006000000b54b000060d39a9c359c93bfe17a14ae47c14f4006000000b64b000000e6dd511f59633f14ae47e17ad44f4006000000b74b0000006d1b8587c5983fcdcccccccc4c504006000000b84b00000064a2f5ae9d663fb81e85eb5158504006000000bb4b00000096730ced4970bf48e17a14ae47504006000000bc4b0000e04adfebdfc491bf1f85eb51b8fe4f4006000000bd4b000080cd0a0e5f4871bf5c8fc2f528dc4f4006000000be4b0000f0746826997fa6bff6285c8fc2754e4006000000bf4b00008042bce0ddc8a73f0000000000e04f40'),
	(3, 0, 4, '2023-02-06', '2023-02-06', 'total_return close', '\x01000000c24b0000002a9898e760683fd7a3703d0a47594006000000c24b0000a0dee8bf63d491bf52b81e85eb514f40'),
	(4, 0, 5, '2023-02-07', '2023-02-07', 'total_return close', '\x01000000c34b0000808dca407fa2823f52b81e85eb81594006000000c34b00008066c9e848cf7abf3d0ad7a3701d4f40'),
	(5, 0, 6, '2023-02-06', '2023-02-07', 'total_return close', '\x02000000c24b000000f8c2ff6c227e3f7b14ae47e10a5b4002000000c34b0000c021b746545786bf8fc2f5285cbf5a4003000000c24b0000005cc5f5cf395d3f8fc2f5285c0f554003000000c34b000000d481727d2c6d3fc3f5285c8f22554004000000c24b000000a876996f1f6dbfe17a14ae47d1504004000000c34b0000007db52988ca8a3f9a99999999095140'),
	(6, 0, 8, '2023-02-08', '2023-02-09', 'total_return close', '\x01000000c44b0000009cc364f0a9513f295c8fc2f588594001000000c54b000000a031d6357a5ebfcdcccccccc7c594002000000c44b0000800123bbf9519a3f8fc2f5285c6f5b4002000000c54b0000005c4dda572b613fae47e17a147e5b4003000000c44b000000f510f800508d3f000000000070554003000000c54b0000007078c27204553fd7a3703d0a77554004000000c44b000000b402489d3b533f1f85eb51b80e514004000000c54b000000ca3767d735733f3333333333235140'),
	(7, 0, 9, '2023-02-08', '2023-02-09', 'total_return close', '\x06000000c44b000000053ca38067743f85eb51b81e454f4006000000c54b0000a0975c93c80292bfb81e85eb51b84e40');
INSERT INTO public.borrowing_fee VALUES
	('neutral', '2023-02-06', '{"A": 30.0, "B": 30.0, "C": 30.0, "D": 30.0}'),
	('neutral', '2023-02-07', '{"A": 30.0, "B": 450.0, "C": 30.0, "D": 30.0}');
INSERT INTO public.comparison VALUES
	(1, 'core', '2023-01-26', '2023-02-09', 'Under long_only, ledoit_wolf on 15 days realised the least risk, 127.24%, but fewer than 126 days are too few to tell its lead from noise.', '2027-01-04 21:28:19.681195+00', 'realized_risk', 'Under long_only, fewer than 126 days are too few to recommend a change.', NULL);
INSERT INTO public.comparison_row VALUES
	(1, 'long_only', 'ledoit_wolf', 15, 1, 1.2724084863038034, 0.12453973493553051, 0.10654757693542277, -0.9986594670573377, 3.9751745503230196, 0.9436319071863386, NULL, NULL, 0, NULL, 'ledoit_wolf on 15 days', 'min_variance', true, false, '', 1.2724084863038034),
	(1, 'long_only', 'sample', 15, 2, 1.7146492788747818, 0.13163056346816351, 0.25914594750817616, -0.9999441524011529, 2.8835268947300583, 0.9540805506068899, NULL, NULL, 0, NULL, 'sample on 15 days', 'min_variance', false, false, '', 1.7146492788747818);
INSERT INTO public.console_credential VALUES
	('9426d82be8ff04bd4da0b2ad377e67e2b71846912d6a082d32f8856414043529', 'link', 'reader', '', '2027-01-04 21:28:19.713544+00', '2027-01-05 21:28:19.713504+00');
INSERT INTO public.console_user VALUES
	('reader', 'viewer', NULL, '2027-01-04 21:28:19.711282+00');
INSERT INTO public.decision VALUES
	(2, 'neutral', '2023-02-03', 'first', 'The portfolio had no targets.', 'scheduler', NULL, '2027-01-04 21:28:17.185011+00', '0.2.0', 0.043503193401574505, 0.04196030894357769, 0.18546772744731643, true, 1.3877787807814457e-17, 2.7646187265516415, NULL, '{}', '{}', '{}', '["borrow_bps has no rate for A, C, D, so its default applies."]', '[]', '[]', '[]', '{"membership": null, "groups": null, "signals": null, "cost_bps": 5.0, "borrow_bps": {"encoding": "utf-8-sig", "separator": null, "sheet": null, "decimal": null, "day_first": null, "date_format": null, "timezone": null, "layout": null, "add_dividends": null, "returns": null, "table": null, "date_column": null, "ticker_column": null, "price_column": null, "volume_column": null, "shares_column": null, "group_column": null, "signal_column": null, "value_column": null, "start_column": null, "end_column": null, "path": "/srv/rebalancer/borrow.csv"}, "shortable": null, "risk_free_rate": 0.0, "weights": null, "exposures": null, "market_caps": null, "factor_model": null, "benchmark": null, "views": null, "schedule": "daily", "schedule_day": "last", "schedule_month": null, "execution_lag": 1, "drift_trigger": null, "risk_trigger": null, "cooldown_days": 5, "mandate": "market_neutral", "objective": "mean_variance", "expected_returns": "historical", "constraints": [], "signal_kind": "return", "information_coefficient": 0.05, "market_risk_aversion": 2.5, "tau": 0.05, "penalty": null, "risk_aversion": 50.0, "risk_target": null, "risk_budgets": {}, "linkage": "ward", "confidence": 0.95, "max_weight": null, "bounds": {}, "no_short": [], "max_position_volume_share": null, "max_trade_volume_share": null, "do_not_trade": [], "net_band": null, "beta_band": null, "group_bounds": {}, "linear_constraints": [], "group_neutral": false, "exposure_bounds": {}, "currency_bounds": {}, "max_active_weight": null, "active_group_bounds": {}, "max_tracking_error": null, "max_gross": null, "max_turnover": null, "max_holdings": null, "min_position": null, "ucits": false, "issuers": null, "max_cvar": null, "turnover_penalty": 0.0, "impact": 0.0, "capital": null, "weigh_costs": null, "holding_period": null, "estimator": {"name": "ledoit_wolf"}, "window": 15, "expanding": false, "min_history": null, "max_unpriced": 0.25, "most_liquid": null, "liquidity_window": 252, "signal_max_age": null, "benchmark_max_unpriced": 0.0, "bands": null, "base_currency": null}', '{"source": "files", "price_set": "files of core", "calendar": "XNYS", "universe": ["A", "B", "C", "D"], "others": [], "market": null, "first_day": "2022-03-28", "as_of": "2023-02-03", "revision": 2, "stated": [], "actions": [], "odd_days": {}, "base_currency": null, "listings": {}, "late": [], "pairs": [], "cash_currencies": [], "rules": 4, "references": {"borrow_bps": {"dated": "2023-01-03", "values": {"default": 30.0, "B": 30.0}}}, "currency_exposure": {}, "exposures": [], "unwinding": {}, "outages": {"failed": {}, "unknown": {}, "objection": null}, "frozen": [], "code": [], "evidence": {"confirmed": [], "valued": [], "harmless": []}}', '2023-02-08', 'published', '2027-01-04 21:28:17.259384+00', '2023-02-06', '[]', '[]', NULL, NULL, '[]', 0.00018546772744731645, '{"spreads": 0.00018546772744731645, "impact": 0.0, "borrowing": 0.0005564031823419493, "largest_volume_share": null, "holding_days": 63}'),
	(3, 'funds', '2023-02-03', 'first', 'The portfolio had no targets.', 'scheduler', NULL, '2027-01-04 21:28:17.210747+00', '0.2.0', 0.16517964265480256, 0.1723863504251177, 0.5, true, 0.9176306925348208, 1.923076923076923, NULL, '{}', '{}', '{}', '[]', '[]', '[]', '[]', '{"membership": null, "groups": null, "signals": null, "cost_bps": 5.0, "borrow_bps": 0.0, "shortable": null, "risk_free_rate": 0.0, "weights": {"A": 0.6, "F": 0.4}, "exposures": null, "market_caps": null, "factor_model": null, "benchmark": null, "views": null, "schedule": "never", "schedule_day": "last", "schedule_month": null, "execution_lag": 1, "drift_trigger": null, "risk_trigger": null, "cooldown_days": 5, "mandate": "long_only", "objective": "fixed", "expected_returns": "historical", "constraints": [], "signal_kind": "return", "information_coefficient": 0.05, "market_risk_aversion": 2.5, "tau": 0.05, "penalty": null, "risk_aversion": 50.0, "risk_target": null, "risk_budgets": {}, "linkage": "ward", "confidence": 0.95, "max_weight": null, "bounds": {}, "no_short": [], "max_position_volume_share": null, "max_trade_volume_share": null, "do_not_trade": [], "net_band": null, "beta_band": null, "group_bounds": {}, "linear_constraints": [], "group_neutral": false, "exposure_bounds": {}, "currency_bounds": {}, "max_active_weight": null, "active_group_bounds": {}, "max_tracking_error": null, "max_gross": null, "max_turnover": null, "max_holdings": null, "min_position": null, "ucits": false, "issuers": null, "max_cvar": null, "turnover_penalty": 0.0, "impact": 0.0, "capital": null, "weigh_costs": null, "holding_period": null, "estimator": {"name": "adaptive_peers"}, "window": 1000, "expanding": false, "min_history": null, "max_unpriced": 0.25, "most_liquid": null, "liquidity_window": 252, "signal_max_age": null, "benchmark_max_unpriced": 0.0, "bands": {"absolute": 0.05, "relative": null, "tickers": {}, "groups": {}, "trade_to": "targets"}, "base_currency": null}', '{"source": "files", "price_set": "files of core", "calendar": "XNYS", "universe": ["A", "F"], "others": [], "market": null, "first_day": "2018-04-30", "as_of": "2023-02-03", "revision": 2, "stated": [], "actions": [], "odd_days": {}, "base_currency": null, "listings": {}, "late": [], "pairs": [], "cash_currencies": [], "rules": 4, "references": {"weights": {"dated": "1700-01-01", "values": {"A": 0.6, "F": 0.4}}}, "currency_exposure": {}, "exposures": [], "unwinding": {}, "outages": {"failed": {}, "unknown": {}, "objection": null}, "frozen": [], "code": [], "evidence": {"confirmed": [], "valued": [], "harmless": []}}', '2023-02-08', 'published', '2027-01-04 21:28:17.217741+00', '2023-02-06', '[]', '[]', NULL, NULL, '[]', 0.0005, '{"spreads": 0.0005, "impact": 0.0, "borrowing": 0.0, "largest_volume_share": null, "holding_days": null}'),
	(1, 'core', '2023-02-03', 'first', 'The portfolio had no targets.', 'scheduler', NULL, '2027-01-04 21:28:17.150664+00', '0.2.0', 0.1392384814211985, 0.12738097461170136, 0.5, true, 0.6630119301779124, 2.835002572956786, NULL, '{"E": "merged or written off"}', '{}', '{}', '[]', '[]', '["long_only (no weight below 0): D"]', '[]', '{"membership": null, "groups": null, "signals": null, "cost_bps": 5.0, "borrow_bps": 0.0, "shortable": null, "risk_free_rate": 0.0, "weights": null, "exposures": null, "market_caps": null, "factor_model": null, "benchmark": null, "views": null, "schedule": "weekly", "schedule_day": "last", "schedule_month": null, "execution_lag": 1, "drift_trigger": null, "risk_trigger": null, "cooldown_days": 5, "mandate": "long_only", "objective": "min_variance", "expected_returns": "historical", "constraints": [], "signal_kind": "return", "information_coefficient": 0.05, "market_risk_aversion": 2.5, "tau": 0.05, "penalty": null, "risk_aversion": 50.0, "risk_target": null, "risk_budgets": {}, "linkage": "ward", "confidence": 0.95, "max_weight": 0.5, "bounds": {}, "no_short": [], "max_position_volume_share": null, "max_trade_volume_share": null, "do_not_trade": [], "net_band": null, "beta_band": null, "group_bounds": {}, "linear_constraints": [], "group_neutral": false, "exposure_bounds": {}, "currency_bounds": {}, "max_active_weight": null, "active_group_bounds": {}, "max_tracking_error": null, "max_gross": null, "max_turnover": null, "max_holdings": null, "min_position": null, "ucits": false, "issuers": null, "max_cvar": null, "turnover_penalty": 0.0, "impact": 0.0, "capital": null, "weigh_costs": null, "holding_period": null, "estimator": {"name": "ledoit_wolf"}, "window": 15, "expanding": false, "min_history": null, "max_unpriced": 0.25, "most_liquid": null, "liquidity_window": 252, "signal_max_age": null, "benchmark_max_unpriced": 0.0, "bands": null, "base_currency": null}', '{"source": "files", "price_set": "files of core", "calendar": "XNYS", "universe": ["A", "B", "C", "D", "E"], "others": [], "market": null, "first_day": "2022-03-28", "as_of": "2023-02-03", "revision": 2, "stated": [], "actions": [{"ticker": "E", "day": "2023-02-01", "kind": "write_off", "ratio": null, "cash": null, "into": null, "adjusted": null}], "odd_days": {}, "base_currency": null, "listings": {}, "late": [], "pairs": [], "cash_currencies": [], "rules": 4, "references": {}, "currency_exposure": {}, "exposures": [], "unwinding": {}, "outages": {"failed": {}, "unknown": {}, "objection": null}, "frozen": [], "code": [], "evidence": {"confirmed": [], "valued": [], "harmless": []}}', '2023-02-08', 'superseded', '2027-01-04 21:28:17.156047+00', '2023-02-06', NULL, '[]', NULL, NULL, '[]', 0.0005, '{"spreads": 0.0005, "impact": 0.0, "borrowing": 0.0, "largest_volume_share": null, "holding_days": null}'),
	(4, 'core', '2023-02-03', 'manual', 'example', 'operator', NULL, '2027-01-04 21:28:17.373518+00', '0.2.0', 0.13016816942719525, 0.12150115772758295, 0.5000000000000001, true, 0.6404608003098975, 2.90325442727929, NULL, '{"E": "merged or written off"}', '{}', '{}', '[]', '[]', '["long_only (no weight below 0): D"]', '[]', '{"membership": null, "groups": null, "signals": null, "cost_bps": 5.0, "borrow_bps": 0.0, "shortable": null, "risk_free_rate": 0.0, "weights": null, "exposures": null, "market_caps": null, "factor_model": null, "benchmark": null, "views": null, "schedule": "weekly", "schedule_day": "last", "schedule_month": null, "execution_lag": 1, "drift_trigger": null, "risk_trigger": null, "cooldown_days": 5, "mandate": "long_only", "objective": "min_variance", "expected_returns": "historical", "constraints": [], "signal_kind": "return", "information_coefficient": 0.05, "market_risk_aversion": 2.5, "tau": 0.05, "penalty": null, "risk_aversion": 50.0, "risk_target": null, "risk_budgets": {}, "linkage": "ward", "confidence": 0.95, "max_weight": 0.5, "bounds": {}, "no_short": [], "max_position_volume_share": null, "max_trade_volume_share": null, "do_not_trade": [], "net_band": null, "beta_band": null, "group_bounds": {}, "linear_constraints": [], "group_neutral": false, "exposure_bounds": {}, "currency_bounds": {}, "max_active_weight": null, "active_group_bounds": {}, "max_tracking_error": null, "max_gross": null, "max_turnover": null, "max_holdings": null, "min_position": null, "ucits": false, "issuers": null, "max_cvar": null, "turnover_penalty": 0.0, "impact": 0.0, "capital": null, "weigh_costs": null, "holding_period": null, "estimator": {"name": "ledoit_wolf"}, "window": 15, "expanding": false, "min_history": null, "max_unpriced": 0.25, "most_liquid": null, "liquidity_window": 252, "signal_max_age": null, "benchmark_max_unpriced": 0.0, "bands": null, "base_currency": null}', '{"source": "files", "price_set": "files of core", "calendar": "XNYS", "universe": ["A", "B", "C", "D", "E"], "others": [], "market": null, "first_day": "2022-03-28", "as_of": "2023-02-03", "revision": 3, "stated": [], "actions": [{"ticker": "E", "day": "2023-02-01", "kind": "write_off", "ratio": null, "cash": null, "into": null, "adjusted": null}], "odd_days": {}, "base_currency": null, "listings": {}, "late": [], "pairs": [], "cash_currencies": [], "rules": 4, "references": {}, "currency_exposure": {}, "exposures": [], "unwinding": {}, "outages": {"failed": {}, "unknown": {}, "objection": null}, "frozen": [], "code": [], "evidence": {"confirmed": [], "valued": [], "harmless": []}}', '2023-02-08', 'published', '2027-01-04 21:28:17.378833+00', '2023-02-06', '[]', '[]', NULL, NULL, '[]', 0.0005000000000000001, '{"spreads": 0.0005000000000000001, "impact": 0.0, "borrowing": 0.0, "largest_volume_share": null, "holding_days": null}'),
	(5, 'neutral', '2023-02-09', 'calendar', 'The schedule fell due.', 'scheduler', NULL, '2027-01-04 21:28:19.585997+00', '0.2.0', 0.019855978160389687, 0.021077551552668588, 0.1120948552495663, false, 6.938893903907228e-18, 2.8760283082955413, NULL, '{}', '{}', '{}', '["borrow_bps has no rate for A, C, D, so its default applies."]', '[]', '[]', '[]', '{"membership": null, "groups": null, "signals": null, "cost_bps": 5.0, "borrow_bps": {"encoding": "utf-8-sig", "separator": null, "sheet": null, "decimal": null, "day_first": null, "date_format": null, "timezone": null, "layout": null, "add_dividends": null, "returns": null, "table": null, "date_column": null, "ticker_column": null, "price_column": null, "volume_column": null, "shares_column": null, "group_column": null, "signal_column": null, "value_column": null, "start_column": null, "end_column": null, "path": "/srv/rebalancer/borrow.csv"}, "shortable": null, "risk_free_rate": 0.0, "weights": null, "exposures": null, "market_caps": null, "factor_model": null, "benchmark": null, "views": null, "schedule": "daily", "schedule_day": "last", "schedule_month": null, "execution_lag": 1, "drift_trigger": null, "risk_trigger": null, "cooldown_days": 5, "mandate": "market_neutral", "objective": "mean_variance", "expected_returns": "historical", "constraints": [], "signal_kind": "return", "information_coefficient": 0.05, "market_risk_aversion": 2.5, "tau": 0.05, "penalty": null, "risk_aversion": 50.0, "risk_target": null, "risk_budgets": {}, "linkage": "ward", "confidence": 0.95, "max_weight": null, "bounds": {}, "no_short": [], "max_position_volume_share": null, "max_trade_volume_share": null, "do_not_trade": [], "net_band": null, "beta_band": null, "group_bounds": {}, "linear_constraints": [], "group_neutral": false, "exposure_bounds": {}, "currency_bounds": {}, "max_active_weight": null, "active_group_bounds": {}, "max_tracking_error": null, "max_gross": null, "max_turnover": null, "max_holdings": null, "min_position": null, "ucits": false, "issuers": null, "max_cvar": null, "turnover_penalty": 0.0, "impact": 0.0, "capital": null, "weigh_costs": null, "holding_period": null, "estimator": {"name": "ledoit_wolf"}, "window": 15, "expanding": false, "min_history": null, "max_unpriced": 0.25, "most_liquid": null, "liquidity_window": 252, "signal_max_age": null, "benchmark_max_unpriced": 0.0, "bands": null, "base_currency": null}', '{"source": "files", "price_set": "files of core", "calendar": "XNYS", "universe": ["A", "B", "C", "D"], "others": [], "market": null, "first_day": "2022-04-01", "as_of": "2023-02-09", "revision": 9, "stated": [], "actions": [], "odd_days": {}, "base_currency": null, "listings": {}, "late": [], "pairs": [], "cash_currencies": [], "rules": 4, "references": {"borrow_bps": {"dated": "2023-02-07", "values": {"default": 30.0, "B": 450.0}}}, "currency_exposure": {}, "exposures": [], "unwinding": {}, "outages": {"failed": {}, "unknown": {}, "objection": null}, "frozen": [], "code": [], "evidence": {"confirmed": [], "valued": [], "harmless": []}}', '2023-02-14', 'proposed', NULL, NULL, NULL, '[]', NULL, NULL, '[]', 0.0001120948552495663, '{"spreads": 0.0001120948552495663, "impact": 0.0, "borrowing": 0.00026522369083054336, "largest_volume_share": null, "holding_days": 63}');
INSERT INTO public.decision_reasons VALUES
	(1, NULL, '[{"kind": "first", "cause": "first purchase", "stopped_by": null, "tickers": {"A": [0.0, {"first": 0.43955342656147545}], "B": [0.0, {"first": 0.31540829983486596}], "C": [0.0, {"first": 0.24503827360365868}]}}]', '[{"limit": "long_only (no weight below 0)", "tickers": ["D"], "cost": "Without it, 6.95% of the portfolio would move: forecast risk 13.83% instead of 13.92%, in-sample risk 12.61% instead of 12.74%.", "figures": {"forecast_risk": [0.1392384814211985, 0.13829748849101997], "predicted_risk": [0.12738097461170136, 0.12607197149975516]}, "moved": 0.06952585892382501}]', true),
	(2, NULL, '[{"kind": "first", "cause": "first purchase", "stopped_by": null, "tickers": {"C": [0.0, {"first": -0.18546772744731643}], "B": [0.0, {"first": 0.11246724677304153}], "D": [0.0, {"first": 0.04186659808011674}], "A": [0.0, {"first": 0.031133882594158186}]}}]', '[{"limit": "a beta of 0", "tickers": [], "cost": "Without it, 8.08% of the portfolio would move: forecast risk 5.24% instead of 4.35%, in-sample risk 4.78% instead of 4.20%, expected return 22.97% instead of 17.74%.", "figures": {"forecast_risk": [0.043503193401574505, 0.052367581205458535], "predicted_risk": [0.04196030894357769, 0.047767818243675673], "expected_return": [0.17736502675617977, 0.22970916473122574]}, "moved": 0.08080607546858525}]', true),
	(3, NULL, '[{"kind": "first", "cause": "first purchase", "stopped_by": null, "tickers": {"A": [0.0, {"first": 0.6}], "F": [0.0, {"first": 0.4}]}}]', '[]', true),
	(4, NULL, '[{"kind": "first", "cause": "first purchase", "stopped_by": null, "tickers": {"A": [0.0, {"first": 0.3900185910463103}], "B": [0.0, {"first": 0.36106158751820233}], "C": [0.0, {"first": 0.24891982143548752}]}}]', '[{"limit": "long_only (no weight below 0)", "tickers": ["D"], "cost": "Without it, 4.45% of the portfolio would move: in-sample risk 12.09% instead of 12.15%.", "figures": {"forecast_risk": [0.13016816942719525, 0.1302362313056828], "predicted_risk": [0.12150115772758295, 0.12092330100919778]}, "moved": 0.0444680736890722}]', true),
	(5, 2, '[{"kind": "signal", "cause": "signal: new expected returns", "stopped_by": null, "tickers": {"B": [0.11246724677304153, {"signal": -0.07816603130232287, "drift": -0.0019454837603788133, "risk": -0.022147387733852206, "costs": 0.001253891442352717}], "C": [-0.18546772744731643, {"signal": 0.0812302939136973, "drift": 0.0036889896303298197, "risk": 0.016934483852797638, "costs": -0.0011049472626929457}], "A": [0.031133882594158186, {"signal": 0.014386105809084615, "drift": -0.0002789640814330925, "risk": -0.0019721511945207347, "costs": -0.00046880036702285494}], "D": [0.04186659808011674, {"signal": -0.01745036842045894, "drift": -0.0008242316871710509, "risk": 0.007185055075575222, "costs": 0.00031985618736307675}]}}]', '[{"limit": "a beta of 0", "tickers": [], "cost": "Without it, 1.23% of the portfolio would move: forecast risk 2.07% instead of 1.99%, in-sample risk 2.14% instead of 2.11%, expected return 4.58% instead of 4.45%, turnover 12.29% instead of 11.21%.", "figures": {"forecast_risk": [0.019855978160389687, 0.020680725705012067], "predicted_risk": [0.021077551552668588, 0.021382973398253492], "expected_return": [0.04451022619596348, 0.04584878942360976], "turnover": [0.1120948552495663, 0.12287551422824726]}, "moved": 0.012302734434060016}]', true);
INSERT INTO public.holdings_import VALUES
	(1, 'core', '2023-02-07', '2027-01-04 21:28:19.178721+00', 6, 500, '{"A": 30.0, "D": 20.0}', '{"D": 68.15, "A": 102.03}', '{}', '{}', '{}', 1);
INSERT INTO public.instrument VALUES
	(5, 'files of core', 'E', NULL, '2022-03-28', '2023-01-03', '2023-01-31', NULL, NULL, NULL, 1),
	(1, 'files of core', 'A', NULL, '2018-04-30', '2023-01-03', '2023-02-09', NULL, NULL, NULL, 0),
	(2, 'files of core', 'B', NULL, '2022-03-28', '2023-01-03', '2023-02-09', NULL, NULL, NULL, 0),
	(3, 'files of core', 'C', NULL, '2022-03-28', '2023-01-03', '2023-02-09', NULL, NULL, NULL, 0),
	(4, 'files of core', 'D', NULL, '2022-03-28', '2023-01-03', '2023-02-09', NULL, NULL, NULL, 0),
	(6, 'files of core', 'F', NULL, '2018-04-30', '2023-01-03', '2023-02-09', NULL, NULL, NULL, 0);
INSERT INTO public.journal_entry VALUES
	('savings', 1, '2023-02-03', 'deposit', '{}', '{"": "20000"}', '', '', '{"by_hand": true}', false, NULL, 'operator', 'example', '2027-01-04 21:28:17.434138+00'),
	('savings', 2, '2023-02-03', 'orders', '{}', '{}', '1b4004dc6b8ed4607dae1fe8a5be5186', '2 orders for decision 3', '{"closes": {"A": 100.81, "F": 63.75}, "priced_on": {}, "revision": 3, "orders": {"ticker": ["A", "F"], "side": ["buy", "buy"], "shares": [119, 125], "price": [100.81, 63.75], "currency": [null, null], "action": ["buy", "buy"], "aim": [119.0, 125.0]}, "decision_id": 3, "for": "2023-02-06", "base_fees": 2.0, "flows": ["deposit"], "replaces": null}', false, NULL, 'operator', '', '2027-01-04 21:28:17.623051+00'),
	('savings', 3, '2023-02-06', 'fill', '{"A": "50"}', '{"": "-5056.5"}', '5ec08c7ed397325a8a78ac0d43aeceee', 'at 101.11', '{"closes": {"A": 101.11}, "priced_on": {}, "revision": 4, "price": "101.11", "fees": {"": "1"}, "export": "symbol"}', false, NULL, 'operator', 'example', '2027-01-04 21:28:17.676684+00'),
	('savings', 4, '2023-02-06', 'fill', '{"F": "30"}', '{"": "-1880.2"}', 'b853ed0ef6e5692596a54f5ad4346a9b', 'at 62.64', '{"closes": {"F": 62.64}, "priced_on": {}, "revision": 4, "price": "62.64", "fees": {"": "1"}, "export": "symbol"}', false, NULL, 'operator', 'example', '2027-01-04 21:28:17.676684+00'),
	('savings', 5, '2023-02-07', 'deposit', '{}', '{"": "101"}', '', '', '{"by_hand": true}', false, NULL, 'operator', 'example', '2027-01-04 21:28:17.740218+00'),
	('savings', 6, '2023-02-07', 'deposit', '{}', '{"": "102"}', '', '', '{"by_hand": true}', false, NULL, 'operator', 'example', '2027-01-04 21:28:17.800652+00'),
	('savings', 7, '2023-02-07', 'deposit', '{}', '{"": "103"}', '', '', '{"by_hand": true}', false, NULL, 'operator', 'example', '2027-01-04 21:28:17.861295+00'),
	('savings', 8, '2023-02-07', 'deposit', '{}', '{"": "104"}', '', '', '{"by_hand": true}', false, NULL, 'operator', 'example', '2027-01-04 21:28:17.922081+00'),
	('savings', 9, '2023-02-07', 'deposit', '{}', '{"": "105"}', '', '', '{"by_hand": true}', false, NULL, 'operator', 'example', '2027-01-04 21:28:17.982131+00'),
	('savings', 10, '2023-02-07', 'deposit', '{}', '{"": "106"}', '', '', '{"by_hand": true}', false, NULL, 'operator', 'example', '2027-01-04 21:28:18.042068+00'),
	('savings', 11, '2023-02-07', 'deposit', '{}', '{"": "107"}', '', '', '{"by_hand": true}', false, NULL, 'operator', 'example', '2027-01-04 21:28:18.10096+00'),
	('savings', 12, '2023-02-07', 'deposit', '{}', '{"": "108"}', '', '', '{"by_hand": true}', false, NULL, 'operator', 'example', '2027-01-04 21:28:18.160539+00'),
	('savings', 13, '2023-02-07', 'deposit', '{}', '{"": "109"}', '', '', '{"by_hand": true}', false, NULL, 'operator', 'example', '2027-01-04 21:28:18.220134+00'),
	('savings', 14, '2023-02-07', 'deposit', '{}', '{"": "110"}', '', '', '{"by_hand": true}', false, NULL, 'operator', 'example', '2027-01-04 21:28:18.280002+00'),
	('savings', 15, '2023-02-07', 'deposit', '{}', '{"": "111"}', '', '', '{"by_hand": true}', false, NULL, 'operator', 'example', '2027-01-04 21:28:18.341002+00'),
	('savings', 16, '2023-02-07', 'deposit', '{}', '{"": "112"}', '', '', '{"by_hand": true}', false, NULL, 'operator', 'example', '2027-01-04 21:28:18.55086+00'),
	('savings', 17, '2023-02-07', 'deposit', '{}', '{"": "113"}', '', '', '{"by_hand": true}', false, NULL, 'operator', 'example', '2027-01-04 21:28:18.613098+00'),
	('savings', 18, '2023-02-07', 'deposit', '{}', '{"": "114"}', '', '', '{"by_hand": true}', false, NULL, 'operator', 'example', '2027-01-04 21:28:18.680269+00'),
	('savings', 19, '2023-02-07', 'deposit', '{}', '{"": "115"}', '', '', '{"by_hand": true}', false, NULL, 'operator', 'example', '2027-01-04 21:28:18.741683+00'),
	('savings', 20, '2023-02-07', 'deposit', '{}', '{"": "116"}', '', '', '{"by_hand": true}', false, NULL, 'operator', 'example', '2027-01-04 21:28:18.801457+00'),
	('savings', 21, '2023-02-07', 'deposit', '{}', '{"": "117"}', '', '', '{"by_hand": true}', false, NULL, 'operator', 'example', '2027-01-04 21:28:18.865662+00'),
	('savings', 22, '2023-02-07', 'deposit', '{}', '{"": "118"}', '', '', '{"by_hand": true}', false, NULL, 'operator', 'example', '2027-01-04 21:28:18.927081+00'),
	('savings', 23, '2023-02-07', 'deposit', '{}', '{"": "119"}', '', '', '{"by_hand": true}', false, NULL, 'operator', 'example', '2027-01-04 21:28:18.98776+00'),
	('savings', 24, '2023-02-07', 'deposit', '{}', '{"": "120"}', '', '', '{"by_hand": true}', false, NULL, 'operator', 'example', '2027-01-04 21:28:19.049755+00'),
	('savings', 25, '2023-02-07', 'reversal', '{}', '{"": "-101"}', '', 'undoes entry 5', '{}', false, 5, 'operator', 'example', '2027-01-04 21:28:19.099631+00'),
	('core', 1, '2023-02-07', 'import', '{}', '{}', '', '2 positions', '{"closes": {"A": 102.03, "D": 68.15}, "priced_on": {}, "shares": {"A": "30", "D": "20"}, "cash": {"": "500"}, "revision": 6, "unpriced": {}, "tolerance": 0.002, "accepted": false}', false, NULL, 'operator', 'example', '2027-01-04 21:28:19.196646+00'),
	('core', 2, '2023-02-07', 'opening', '{"A": "30", "D": "20"}', '{"": "500"}', 'import 1', 'found by the import in entry 1', '{}', true, NULL, '', '', '2027-01-04 21:28:19.196646+00');
INSERT INTO public.notification VALUES
	(1, 'funds', 'desk', 'targets', 'targets 3', 'funds: new targets, to be traded at the close of 2023-02-06', 'Decision 3 of 2023-02-03, by scheduler. The portfolio had no targets.
Forecast risk 16.52% a year; bought from cash.
Trades, as shares of the portfolio:
Buy A: 0.00% to 60.00% (first purchase)
Buy F: 0.00% to 40.00% (first purchase)', '2027-01-04 21:28:17.222412+00', 'waiting', 1, NULL, '2027-01-04 21:28:47.233969+00', 'The variable DESK_ADDRESS must hold one address, and has none.', NULL);
INSERT INTO public.operator_action VALUES
	(1, 'approve', 'neutral', 'decision 2', 'operator', 'example', '2027-01-04 21:28:17.257761+00'),
	(2, 'correct price', NULL, 'B on 2023-02-02 to 107.34', 'operator', 'example', '2027-01-04 21:28:17.303186+00'),
	(3, 'enter flow', 'funds', 'flow of 20,000 in savings', 'operator', 'example', '2027-01-04 21:28:17.435755+00'),
	(4, 'import fills', 'funds', '2 entries in savings', 'operator', 'example', '2027-01-04 21:28:17.678211+00'),
	(5, 'enter flow', 'funds', 'flow of 101 in savings', 'operator', 'example', '2027-01-04 21:28:17.741614+00'),
	(6, 'enter flow', 'funds', 'flow of 102 in savings', 'operator', 'example', '2027-01-04 21:28:17.802042+00'),
	(7, 'enter flow', 'funds', 'flow of 103 in savings', 'operator', 'example', '2027-01-04 21:28:17.862672+00'),
	(8, 'enter flow', 'funds', 'flow of 104 in savings', 'operator', 'example', '2027-01-04 21:28:17.923445+00'),
	(9, 'enter flow', 'funds', 'flow of 105 in savings', 'operator', 'example', '2027-01-04 21:28:17.983464+00'),
	(10, 'enter flow', 'funds', 'flow of 106 in savings', 'operator', 'example', '2027-01-04 21:28:18.043475+00'),
	(11, 'enter flow', 'funds', 'flow of 107 in savings', 'operator', 'example', '2027-01-04 21:28:18.103164+00'),
	(12, 'enter flow', 'funds', 'flow of 108 in savings', 'operator', 'example', '2027-01-04 21:28:18.16194+00'),
	(13, 'enter flow', 'funds', 'flow of 109 in savings', 'operator', 'example', '2027-01-04 21:28:18.221458+00'),
	(14, 'enter flow', 'funds', 'flow of 110 in savings', 'operator', 'example', '2027-01-04 21:28:18.281399+00'),
	(15, 'enter flow', 'funds', 'flow of 111 in savings', 'operator', 'example', '2027-01-04 21:28:18.342324+00'),
	(16, 'enter flow', 'funds', 'flow of 112 in savings', 'operator', 'example', '2027-01-04 21:28:18.552321+00'),
	(17, 'enter flow', 'funds', 'flow of 113 in savings', 'operator', 'example', '2027-01-04 21:28:18.614452+00'),
	(18, 'enter flow', 'funds', 'flow of 114 in savings', 'operator', 'example', '2027-01-04 21:28:18.681691+00'),
	(19, 'enter flow', 'funds', 'flow of 115 in savings', 'operator', 'example', '2027-01-04 21:28:18.743114+00'),
	(20, 'enter flow', 'funds', 'flow of 116 in savings', 'operator', 'example', '2027-01-04 21:28:18.805479+00'),
	(21, 'enter flow', 'funds', 'flow of 117 in savings', 'operator', 'example', '2027-01-04 21:28:18.866883+00'),
	(22, 'enter flow', 'funds', 'flow of 118 in savings', 'operator', 'example', '2027-01-04 21:28:18.928318+00'),
	(23, 'enter flow', 'funds', 'flow of 119 in savings', 'operator', 'example', '2027-01-04 21:28:18.989012+00'),
	(24, 'enter flow', 'funds', 'flow of 120 in savings', 'operator', 'example', '2027-01-04 21:28:19.050999+00'),
	(25, 'reverse entry', 'funds', 'deposit 5 of savings', 'operator', 'example', '2027-01-04 21:28:19.102532+00'),
	(26, 'import holdings', 'core', '2 positions of core on 2023-02-07', 'operator', 'example', '2027-01-04 21:28:19.198121+00'),
	(27, 'freeze', 'core', 'D in core', 'operator', 'example', '2027-01-04 21:28:19.224746+00'),
	(28, 'corporate action', NULL, 'rename of F to G, on 2023-02-13', 'operator', 'example', '2027-01-04 21:28:19.252895+00'),
	(29, 'add user', NULL, 'reader as viewer', 'operator', 'example', '2027-01-04 21:28:19.712306+00');
INSERT INTO public.portfolio VALUES
	('neutral', '/srv/rebalancer/rebalancer.toml', true, 'files', 'files of core', 'XNYS', 60, '{"shocks": {}, "sale_volume_share": null, "membership": null, "groups": null, "signals": null, "cost_bps": 5.0, "borrow_bps": {"encoding": "utf-8-sig", "separator": null, "sheet": null, "decimal": null, "day_first": null, "date_format": null, "timezone": null, "layout": null, "add_dividends": null, "returns": null, "table": null, "date_column": null, "ticker_column": null, "price_column": null, "volume_column": null, "shares_column": null, "group_column": null, "signal_column": null, "value_column": null, "start_column": null, "end_column": null, "path": "/srv/rebalancer/borrow.csv"}, "shortable": null, "risk_free_rate": 0.0, "weights": null, "exposures": null, "market_caps": null, "factor_model": null, "benchmark": null, "views": null, "schedule": "daily", "schedule_day": "last", "schedule_month": null, "execution_lag": 1, "drift_trigger": null, "risk_trigger": null, "cooldown_days": 5, "mandate": "market_neutral", "objective": "mean_variance", "expected_returns": "historical", "constraints": [], "signal_kind": "return", "information_coefficient": 0.05, "market_risk_aversion": 2.5, "tau": 0.05, "penalty": null, "risk_aversion": 50.0, "risk_target": null, "risk_budgets": {}, "linkage": "ward", "confidence": 0.95, "max_weight": null, "bounds": {}, "no_short": [], "max_position_volume_share": null, "max_trade_volume_share": null, "do_not_trade": [], "net_band": null, "beta_band": null, "group_bounds": {}, "linear_constraints": [], "group_neutral": false, "exposure_bounds": {}, "currency_bounds": {}, "max_active_weight": null, "active_group_bounds": {}, "max_tracking_error": null, "max_gross": null, "max_turnover": null, "max_holdings": null, "min_position": null, "ucits": false, "issuers": null, "max_cvar": null, "turnover_penalty": 0.0, "impact": 0.0, "capital": null, "weigh_costs": null, "holding_period": null, "estimator": {"name": "ledoit_wolf"}, "window": 15, "expanding": false, "min_history": null, "max_unpriced": 0.25, "most_liquid": null, "liquidity_window": 252, "signal_max_age": null, "benchmark_max_unpriced": 0.0, "bands": null, "base_currency": null, "calendar": "XNYS", "guards": {"max_turnover": null, "turnover_days": 21, "max_position": null, "max_gross": null, "max_forecast_risk": null}, "require_approval": true, "separate_approver": false, "proposal_days": 3, "orders": {"lot_size": 1.0, "lots": {}, "fractional_shares": false, "cash_reserve": 0.0, "fee": 0.0, "fee_bps": 0.0, "min_order": 0.0, "do_not_buy": [], "do_not_sell": [], "cash_only": false, "rounding": "tracking_error"}, "compare": null}', '2027-01-04 21:28:17.164901+00', 9, '2023-02-09', NULL, '2023-02-09', 0, 0, '{"A": 0.03141284667559132, "B": 0.11441273053342033, "C": -0.18915671707764625, "D": 0.04269082976728774}', 0, '{"position": 0.0, "net": 0.0006403101013468596, "beta": 0.0, "gross": 0.0}', '2023-02-09 21:00:00+00', '2023-02-10 21:00:00+00', '2023-02-10 21:00:00+00', NULL, '[{"ticker": "E", "day": "2023-02-01", "kind": "write_off", "ratio": null, "cash": null, "into": null, "adjusted": null}, {"ticker": "F", "day": "2023-02-13", "kind": "rename", "ratio": null, "cash": null, "into": "G", "adjusted": null}]', '[]', NULL, NULL, '', '{}', NULL),
	('core', '/srv/rebalancer/rebalancer.toml', true, 'files', 'files of core', 'XNYS', 60, '{"shocks": {}, "sale_volume_share": null, "membership": null, "groups": null, "signals": null, "cost_bps": 5.0, "borrow_bps": 0.0, "shortable": null, "risk_free_rate": 0.0, "weights": null, "exposures": null, "market_caps": null, "factor_model": null, "benchmark": null, "views": null, "schedule": "weekly", "schedule_day": "last", "schedule_month": null, "execution_lag": 1, "drift_trigger": null, "risk_trigger": null, "cooldown_days": 5, "mandate": "long_only", "objective": "min_variance", "expected_returns": "historical", "constraints": [], "signal_kind": "return", "information_coefficient": 0.05, "market_risk_aversion": 2.5, "tau": 0.05, "penalty": null, "risk_aversion": 50.0, "risk_target": null, "risk_budgets": {}, "linkage": "ward", "confidence": 0.95, "max_weight": 0.5, "bounds": {}, "no_short": [], "max_position_volume_share": null, "max_trade_volume_share": null, "do_not_trade": [], "net_band": null, "beta_band": null, "group_bounds": {}, "linear_constraints": [], "group_neutral": false, "exposure_bounds": {}, "currency_bounds": {}, "max_active_weight": null, "active_group_bounds": {}, "max_tracking_error": null, "max_gross": null, "max_turnover": null, "max_holdings": null, "min_position": null, "ucits": false, "issuers": null, "max_cvar": null, "turnover_penalty": 0.0, "impact": 0.0, "capital": null, "weigh_costs": null, "holding_period": null, "estimator": {"name": "ledoit_wolf"}, "window": 15, "expanding": false, "min_history": null, "max_unpriced": 0.25, "most_liquid": null, "liquidity_window": 252, "signal_max_age": null, "benchmark_max_unpriced": 0.0, "bands": null, "base_currency": null, "calendar": "XNYS", "guards": {"max_turnover": null, "turnover_days": 21, "max_position": null, "max_gross": null, "max_forecast_risk": null}, "require_approval": false, "separate_approver": false, "proposal_days": 3, "orders": {"lot_size": 1.0, "lots": {}, "fractional_shares": false, "cash_reserve": 0.0, "fee": 0.0, "fee_bps": 0.0, "min_order": 0.0, "do_not_buy": [], "do_not_sell": [], "cash_only": false, "rounding": "tracking_error"}, "compare": null}', '2027-01-04 21:28:17.126707+00', 9, '2023-02-09', NULL, '2023-02-09', 0, 0, '{"A": 0.6204483213307639, "D": 0.2781215133380667}', 0, '{"position": 0.12044832133076389, "net": 0.10143016533116944, "gross": 0.0}', '2023-02-09 21:00:00+00', '2023-02-10 21:00:00+00', '2023-02-10 21:00:00+00', NULL, '[{"ticker": "E", "day": "2023-02-01", "kind": "write_off", "ratio": null, "cash": null, "into": null, "adjusted": null}, {"ticker": "F", "day": "2023-02-13", "kind": "rename", "ratio": null, "cash": null, "into": "G", "adjusted": null}]', '[]', NULL, NULL, '', '{}', NULL),
	('funds', '/srv/rebalancer/rebalancer.toml', true, 'files', 'files of core', 'XNYS', 60, '{"shocks": {}, "sale_volume_share": null, "membership": null, "groups": null, "signals": null, "cost_bps": 5.0, "borrow_bps": 0.0, "shortable": null, "risk_free_rate": 0.0, "weights": {"A": 0.6, "F": 0.4}, "exposures": null, "market_caps": null, "factor_model": null, "benchmark": null, "views": null, "schedule": "never", "schedule_day": "last", "schedule_month": null, "execution_lag": 1, "drift_trigger": null, "risk_trigger": null, "cooldown_days": 5, "mandate": "long_only", "objective": "fixed", "expected_returns": "historical", "constraints": [], "signal_kind": "return", "information_coefficient": 0.05, "market_risk_aversion": 2.5, "tau": 0.05, "penalty": null, "risk_aversion": 50.0, "risk_target": null, "risk_budgets": {}, "linkage": "ward", "confidence": 0.95, "max_weight": null, "bounds": {}, "no_short": [], "max_position_volume_share": null, "max_trade_volume_share": null, "do_not_trade": [], "net_band": null, "beta_band": null, "group_bounds": {}, "linear_constraints": [], "group_neutral": false, "exposure_bounds": {}, "currency_bounds": {}, "max_active_weight": null, "active_group_bounds": {}, "max_tracking_error": null, "max_gross": null, "max_turnover": null, "max_holdings": null, "min_position": null, "ucits": false, "issuers": null, "max_cvar": null, "turnover_penalty": 0.0, "impact": 0.0, "capital": null, "weigh_costs": null, "holding_period": null, "estimator": {"name": "adaptive_peers"}, "window": 1000, "expanding": false, "min_history": null, "max_unpriced": 0.25, "most_liquid": null, "liquidity_window": 252, "signal_max_age": null, "benchmark_max_unpriced": 0.0, "bands": {"absolute": 0.05, "relative": null, "tickers": {}, "groups": {}, "trade_to": "targets"}, "base_currency": null, "calendar": "XNYS", "guards": {"max_turnover": null, "turnover_days": 21, "max_position": null, "max_gross": null, "max_forecast_risk": null}, "require_approval": false, "separate_approver": false, "proposal_days": 3, "orders": {"lot_size": 1.0, "lots": {}, "fractional_shares": false, "cash_reserve": 0.0, "fee": 0.0, "fee_bps": 0.0, "min_order": 0.0, "do_not_buy": [], "do_not_sell": [], "cash_only": false, "rounding": "tracking_error"}, "compare": null}', '2027-01-04 21:28:17.193629+00', 9, '2023-02-09', NULL, '2023-02-09', 0, 0, '{"A": 0.6066092699298918, "F": 0.3933907300701081}', 0.9093461534872886, '{"position": 0.0, "net": 0.0, "gross": 0.0}', '2023-02-09 21:00:00+00', '2023-02-10 21:00:00+00', '2023-02-10 21:00:00+00', NULL, '[{"ticker": "E", "day": "2023-02-01", "kind": "write_off", "ratio": null, "cash": null, "into": null, "adjusted": null}, {"ticker": "F", "day": "2023-02-13", "kind": "rename", "ratio": null, "cash": null, "into": "G", "adjusted": null}]', '[]', NULL, NULL, '', '{}', NULL);
INSERT INTO public.recent_findings VALUES
	('funds', '[]'),
	('core', '[{"ticker": "B", "day": "2023-02-02", "kind": "manual", "detail": "passed by the screen", "settled_on": "2023-02-02", "outcome": "corrected"}]'),
	('neutral', '[{"ticker": "B", "day": "2023-02-02", "kind": "manual", "detail": "passed by the screen", "settled_on": "2023-02-02", "outcome": "corrected"}]');
INSERT INTO public.revision VALUES
	(1, 'files of core', NULL, '2027-01-04 21:28:17.111578+00'),
	(2, 'files of core', NULL, '2027-01-04 21:28:17.123757+00'),
	(3, 'files of core', '2023-02-02', '2027-01-04 21:28:17.303266+00'),
	(4, 'files of core', '2023-02-06', '2027-01-04 21:28:17.658717+00'),
	(5, 'files of core', '2023-02-07', '2027-01-04 21:28:17.722559+00'),
	(6, 'files of core', '2023-02-06', '2027-01-04 21:28:19.147639+00'),
	(7, 'files of core', '2023-02-13', '2027-01-04 21:28:19.252975+00'),
	(8, 'files of core', '2023-02-08', '2027-01-04 21:28:19.327434+00'),
	(9, 'files of core', '2023-02-08', '2027-01-04 21:28:19.33307+00');
INSERT INTO public.ruling VALUES
	(3, 'B', '2023-02-02', 'correct', 107.34, NULL, NULL, NULL),
	(7, 'F', '2023-02-13', 'rename', NULL, NULL, 'G', NULL);
INSERT INTO public.run VALUES
	(1, 'core', 'scheduled', '2023-02-03', 'published', 'Published decision 1, effective 2023-02-06.', '2027-01-04 21:28:17.075268+00', '2027-01-04 21:28:17.160426+00', '{"fetch": 0.018679697000152373, "track": 0.015927474999443803, "rebalance": 0.01582339000015054}', 1),
	(2, 'neutral', 'scheduled', '2023-02-03', 'proposed', 'Decision 2 awaits approval.', '2027-01-04 21:28:17.075274+00', '2027-01-04 21:28:17.190682+00', '{"fetch": 7.110999831638765e-06, "track": 0.01360459700026695, "rebalance": 0.011063883000133501}', 1),
	(3, 'funds', 'scheduled', '2023-02-03', 'published', 'Published decision 3, effective 2023-02-06.', '2027-01-04 21:28:17.075275+00', '2027-01-04 21:28:17.226867+00', '{"fetch": 0.0054142300004969, "track": 0.01153779400010535, "rebalance": 0.02062507899972843}', 1),
	(4, 'core', 'manual', '2023-02-03', 'published', 'Published decision 4, effective 2023-02-06.', '2027-01-04 21:28:17.323162+00', '2027-01-04 21:28:17.38199+00', '{"fetch": 0.00556574699930934, "track": 0.017655289999311208, "rebalance": 0.013390106000770174}', 2),
	(5, 'core', 'scheduled', '2023-02-09', 'unchanged', 'No rebalance is due.', '2027-01-04 21:28:19.295063+00', '2027-01-04 21:28:19.380172+00', '{"fetch": 0.007824197999980242, "track": 0.026300751000235323, "rebalance": 0.005619837999802257}', 1),
	(6, 'neutral', 'scheduled', '2023-02-09', 'proposed', 'Decision 5 awaits approval.', '2027-01-04 21:28:19.295066+00', '2027-01-04 21:28:19.600355+00', '{"fetch": 7.241000275826082e-06, "track": 0.19209822100037854, "rebalance": 0.023529570999926364}', 2),
	(7, 'funds', 'scheduled', '2023-02-09', 'unchanged', 'No rebalance is due.', '2027-01-04 21:28:19.295067+00', '2027-01-04 21:28:19.639873+00', '{"fetch": 0.004856812999605609, "track": 0.018573448000097414, "rebalance": 0.006924917999640456}', 1);
INSERT INTO public.source_action VALUES
	(1, 'files of core', 'E', '2023-02-01', 'write_off', NULL, NULL, NULL);
INSERT INTO public.source_note VALUES
	('files of core', 'E', '2023-01-31', 'It was delisted with code 574 and no delisting return, so it is written off.');
INSERT INTO public.target_weight VALUES
	(1, 'A', 0.43955342656147545, 0, 0.43955342656147545, NULL, NULL),
	(1, 'B', 0.31540829983486596, 0, 0.3154082998348659, NULL, NULL),
	(1, 'C', 0.24503827360365868, 0, 0.24503827360365865, NULL, NULL),
	(1, 'D', 0, 0, 0, NULL, NULL),
	(2, 'A', 0.031133882594158186, 0, 0.036313736709054245, -0.16885150787623732, NULL),
	(2, 'B', 0.11246724677304153, 0, 0.19883398330296237, -0.18179453446745264, NULL),
	(2, 'C', -0.18546772744731643, 0, 0.724219623454024, -1.297217944356051, NULL),
	(2, 'D', 0.04186659808011674, 0, 0.04063265653395937, -0.8962778280576553, NULL),
	(3, 'A', 0.6, 0, 0.46360629763134775, NULL, NULL),
	(3, 'F', 0.4, 0, 0.5363937023686524, NULL, NULL),
	(4, 'A', 0.3900185910463103, 0, 0.3900185910463103, NULL, NULL),
	(4, 'B', 0.36106158751820233, 0, 0.36106158751820217, NULL, NULL),
	(4, 'C', 0.24891982143548752, 0, 0.2489198214354875, NULL, NULL),
	(4, 'D', 0, 0, 0, NULL, NULL),
	(5, 'A', 0.04307903684169925, 0.03141284667559132, 0.17426998537390032, 0.3921241800005289, NULL),
	(5, 'B', 0.01340771917921915, 0.11441273053342033, 0.01110615381851332, 0.22545635669027977, NULL),
	(5, 'C', -0.08840789694351445, -0.18915671707764625, 0.7128216565341668, -0.1913179513250543, NULL),
	(5, 'D', 0.03192114092259605, 0.04269082976728774, 0.10180220427341947, 0.24062488793749745, NULL);
INSERT INTO public.ticker_change VALUES
	(3, 'F', '2023-02-13', NULL, 'G', NULL);
INSERT INTO public.track_day VALUES
	('core', '2023-02-06', 4, -0.0005000000000000001, 0, 0.9995, 0.0004999999999999449, 0.0005000000000000001, 0.5000000000000001, 1.0000000000000002, 1.0000000000000002, 0, NULL, NULL, NULL, '{"A": 0.3900185910463103, "B": 0.36106158751820233, "C": 0.24891982143548752}', false, NULL, NULL, NULL, NULL, NULL, NULL),
	('core', '2023-02-07', 4, 0.0004965138812773606, 0.003708277831986101, 0.9999962656243367, 3.73437566325574e-06, 0, 0, 0.8984544771421028, 0.8984544771421028, 0.5592086475247412, NULL, NULL, NULL, '{"A": 0.6216413818314751, "D": 0.27681309531062775}', false, NULL, NULL, NULL, NULL, NULL, NULL),
	('core', '2023-02-08', 4, 0.0009951461240076398, 0.010567020886348866, 1.000991408032095, 0, 0, 0, 0.898555429313423, 0.898555429313423, 0.5592591236104012, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL),
	('core', '2023-02-09', 4, 0.00014202239896099478, 0.0015521222355825426, 1.001133571233203, 0, 0, 0, 0.8985698346688306, 0.8985698346688306, 0.559266326288105, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL),
	('neutral', '2023-02-06', 2, -0.00018546772744731645, 0, 0.9998145322725527, 0.00018546772744731932, 0.00018546772744731645, 0.18546772744731643, 0.37093545489463287, 1.3877787807814457e-17, 0, NULL, NULL, NULL, '{"A": 0.031133882594158186, "B": 0.11246724677304153, "C": -0.18546772744731643, "D": 0.04186659808011674}', false, NULL, NULL, NULL, NULL, NULL, NULL),
	('neutral', '2023-02-07', 2, -0.0010586133660831498, 0.003708277831986101, 0.9987561152450848, 0.0012438847549152143, 2.2079491362775765e-06, 0, 0.37159341844694127, -0.0010575249269695044, 0.001437974050613704, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL),
	('neutral', '2023-02-08', 2, 0.000276979689558976, 0.010567020886348866, 0.9990327504038305, 0.0009672495961694505, 2.2181603772256597e-06, 0, 0.37710182704658285, -0.0007781115559362475, 0.0030831860759749866, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL),
	('neutral', '2023-02-09', 2, 0.00013546542935771733, 0.0015521222355825426, 0.9991680848043064, 0.0008319151956935888, 2.2492853488245184e-06, 0, 0.37767312405394565, -0.00064031010134686, 0.003368834579656378, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL),
	('funds', '2023-02-06', 3, -0.0005, 0, 0.9995, 0.0004999999999999449, 0.0005, 0.5, 1, 1, 0, NULL, NULL, NULL, '{"A": 0.6, "F": 0.4}', false, NULL, NULL, NULL, NULL, NULL, NULL),
	('funds', '2023-02-07', 3, 0.0028412652759983725, 0.0012768313230169803, 1.0023398446433605, 0, 0, 0, 1, 1, 0.0037440037792243475, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL),
	('funds', '2023-02-08', 3, 0.0026248622685243195, 0.0030298172236178367, 1.0049708486818034, 0, 0, 0, 1, 1, 0.002812608739560657, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL),
	('funds', '2023-02-09', 3, -0.008107374156949732, -0.009724467548914373, 0.9968231739947128, 0.008107374156949732, 0, 0, 1, 1, 0.006609269929891887, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.trading_freeze VALUES
	('core', 'D', 'operator', 'example', '2027-01-04 21:28:19.22628+00');
SELECT pg_catalog.setval('public.bar_pack_id_seq', 7, true);
SELECT pg_catalog.setval('public.comparison_id_seq', 1, true);
SELECT pg_catalog.setval('public.decision_id_seq', 5, true);
SELECT pg_catalog.setval('public.holdings_import_id_seq', 1, true);
SELECT pg_catalog.setval('public.instrument_id_seq', 6, true);
SELECT pg_catalog.setval('public.notification_id_seq', 1, true);
SELECT pg_catalog.setval('public.operator_action_id_seq', 29, true);
SELECT pg_catalog.setval('public.revision_id_seq', 9, true);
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
ALTER TABLE ONLY public.ticker_change
    ADD CONSTRAINT ticker_change_pkey PRIMARY KEY (decision_id, ticker, since);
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
CREATE OR REPLACE VIEW public.current_target_weights AS
 SELECT d.portfolio,
    COALESCE(c.called, w.ticker) AS ticker,
    sum((w.weight * COALESCE(c.merged_share, (1)::double precision))) AS weight,
    d.as_of,
    d.effective_on,
    d.id AS decision_id,
    d.published_at,
    (max(
        CASE
            WHEN (EXISTS ( SELECT 1
               FROM public.trading_freeze f
              WHERE (((f.portfolio)::text = ANY ((ARRAY[d.portfolio, ''::character varying])::text[])) AND (((f.ticker)::text = ANY ((ARRAY[c.called, ''::character varying])::text[])) OR (((f.ticker)::text = (w.ticker)::text) AND (c.merged_share IS NULL)))))) THEN 1
            ELSE 0
        END) = 1) AS frozen,
    ((p.source)::text = 'simulated'::text) AS simulated
   FROM (((public.portfolio p
     JOIN public.decision d ON ((d.id = ( SELECT max(decision.id) AS max
           FROM public.decision
          WHERE (((decision.portfolio)::text = (p.name)::text) AND ((decision.status)::text = 'published'::text))))))
     JOIN public.target_weight w ON ((w.decision_id = d.id)))
     LEFT JOIN public.ticker_change c ON (((c.decision_id = d.id) AND ((c.ticker)::text = (w.ticker)::text) AND (c.since <= CURRENT_DATE) AND ((c.until IS NULL) OR (c.until > CURRENT_DATE)))))
  WHERE (p.active AND ((c.ticker IS NULL) OR (c.called IS NOT NULL)))
  GROUP BY d.portfolio, d.id, p.source, COALESCE(c.called, w.ticker);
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
ALTER TABLE ONLY public.ticker_change
    ADD CONSTRAINT ticker_change_decision_id_fkey FOREIGN KEY (decision_id) REFERENCES public.decision(id);
ALTER TABLE ONLY public.track_day
    ADD CONSTRAINT track_day_decision_id_fkey FOREIGN KEY (decision_id) REFERENCES public.decision(id);
ALTER TABLE ONLY public.track_day
    ADD CONSTRAINT track_day_portfolio_fkey FOREIGN KEY (portfolio) REFERENCES public.portfolio(name);

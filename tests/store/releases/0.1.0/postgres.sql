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
SET default_tablespace = '';
SET default_table_access_method = heap;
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
CREATE TABLE public.comparison (
    id integer NOT NULL,
    portfolio character varying NOT NULL,
    first_day date NOT NULL,
    last_day date NOT NULL,
    verdict character varying NOT NULL,
    created_at timestamp with time zone NOT NULL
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
    failure character varying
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
    forecast_risk double precision NOT NULL,
    predicted_risk double precision NOT NULL,
    turnover double precision NOT NULL,
    first_purchase boolean NOT NULL,
    beta double precision NOT NULL,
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
    frozen_at_execution json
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
    manual_deployment_id character varying
);
CREATE TABLE public.target_weight (
    decision_id integer NOT NULL,
    ticker character varying NOT NULL,
    weight double precision NOT NULL,
    previous_weight double precision NOT NULL,
    risk_share double precision NOT NULL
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
     JOIN public.target_weight w ON ((w.decision_id = d.id)));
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
    unmanaged json NOT NULL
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
    last_day date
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
    r.failure
   FROM (public.comparison c
     JOIN public.comparison_row r ON ((r.comparison_id = c.id)))
  WHERE (c.id = ( SELECT max(comparison.id) AS max
           FROM public.comparison
          WHERE ((comparison.portfolio)::text = (c.portfolio)::text)));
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
    price double precision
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
    weights json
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
    d.forecast_risk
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
ALTER TABLE ONLY public.comparison ALTER COLUMN id SET DEFAULT nextval('public.comparison_id_seq'::regclass);
ALTER TABLE ONLY public.decision ALTER COLUMN id SET DEFAULT nextval('public.decision_id_seq'::regclass);
ALTER TABLE ONLY public.holdings_import ALTER COLUMN id SET DEFAULT nextval('public.holdings_import_id_seq'::regclass);
ALTER TABLE ONLY public.instrument ALTER COLUMN id SET DEFAULT nextval('public.instrument_id_seq'::regclass);
ALTER TABLE ONLY public.operator_action ALTER COLUMN id SET DEFAULT nextval('public.operator_action_id_seq'::regclass);
ALTER TABLE ONLY public.revision ALTER COLUMN id SET DEFAULT nextval('public.revision_id_seq'::regclass);
ALTER TABLE ONLY public.run ALTER COLUMN id SET DEFAULT nextval('public.run_id_seq'::regclass);
INSERT INTO public.alembic_version VALUES
	('0003');
INSERT INTO public.bar VALUES
	(1, '2023-01-03', 1, NULL, 90.82, NULL, NULL),
	(1, '2023-01-04', 1, 0.01001981942303476, 91.73, NULL, NULL),
	(1, '2023-01-05', 1, 0.00806715360296506, 92.47, NULL, NULL),
	(1, '2023-01-06', 1, -0.00032442954471723073, 92.44, NULL, NULL),
	(1, '2023-01-09', 1, -0.0011899610558200324, 92.33, NULL, NULL),
	(1, '2023-01-10', 1, -0.007906422614534891, 91.6, NULL, NULL),
	(1, '2023-01-11', 1, -0.01266375545851528, 90.44, NULL, NULL),
	(1, '2023-01-12', 1, 0.02399380804953566, 92.61, NULL, NULL),
	(1, '2023-01-13', 1, -0.009502213583846175, 91.73, NULL, NULL),
	(1, '2023-01-17', 1, 0.016788400741305942, 93.27, NULL, NULL),
	(1, '2023-01-18', 1, 0.005039133697866349, 93.74, NULL, NULL),
	(1, '2023-01-19', 1, -0.005653936419884764, 93.21, NULL, NULL),
	(1, '2023-01-20', 1, 0.015127132281944178, 94.62, NULL, NULL),
	(1, '2023-01-23', 1, 0.01807228915662651, 96.33, NULL, NULL),
	(1, '2023-01-24', 1, -0.01100384096335516, 95.27, NULL, NULL),
	(1, '2023-01-25', 1, 0.0033588747769497385, 95.59, NULL, NULL),
	(1, '2023-01-26', 1, -0.005544513024374975, 95.06, NULL, NULL),
	(1, '2023-01-27', 1, 0.021986114033242243, 97.15, NULL, NULL),
	(1, '2023-01-30', 1, -0.019763252702007184, 95.23, NULL, NULL),
	(1, '2023-01-31', 1, 0.0037803213273128744, 95.59, NULL, NULL),
	(1, '2023-02-01', 1, 0.007846008996756915, 96.34, NULL, NULL),
	(1, '2023-02-02', 1, -0.020967407099854785, 94.32, NULL, NULL),
	(1, '2023-02-03', 1, -0.006361323155216203, 93.72, NULL, NULL),
	(2, '2023-01-03', 1, NULL, 79.05, NULL, NULL),
	(2, '2023-01-04', 1, 0.012144212523719222, 80.01, NULL, NULL),
	(2, '2023-01-05', 1, -0.008748906386701671, 79.31, NULL, NULL),
	(2, '2023-01-06', 1, 0.013617450510654328, 80.39, NULL, NULL),
	(2, '2023-01-09', 1, -0.005722104739395384, 79.93, NULL, NULL),
	(2, '2023-01-10', 1, -0.008382334542724856, 79.26, NULL, NULL),
	(2, '2023-01-11', 1, 0.003532677264698414, 79.54, NULL, NULL),
	(2, '2023-01-12', 1, 0.013075182298214694, 80.58, NULL, NULL),
	(2, '2023-01-13', 1, 0.012534127575080767, 81.59, NULL, NULL),
	(2, '2023-01-17', 1, -0.012746660129917986, 80.55, NULL, NULL),
	(2, '2023-01-18', 1, 0.0018621973929238145, 80.7, NULL, NULL),
	(2, '2023-01-19', 1, -0.020570012391573633, 79.04, NULL, NULL),
	(2, '2023-01-20', 1, 0.004934210526315708, 79.43, NULL, NULL),
	(2, '2023-01-23', 1, -0.004028704519702941, 79.11, NULL, NULL),
	(2, '2023-01-24', 1, -0.020983440778662543, 77.45, NULL, NULL),
	(2, '2023-01-25', 1, -0.01007101355713369, 76.67, NULL, NULL),
	(2, '2023-01-26', 1, 0.0007825746706664471, 76.73, NULL, NULL),
	(2, '2023-01-27', 1, 0.004691776358660249, 77.09, NULL, NULL),
	(2, '2023-01-30', 1, -0.01686340640809436, 75.79, NULL, NULL),
	(2, '2023-01-31', 1, -0.004749967014117895, 75.43, NULL, NULL),
	(2, '2023-02-01', 1, -0.004507490388439672, 75.09, NULL, NULL),
	(2, '2023-02-02', 1, -0.018910640564655745, 73.67, NULL, NULL),
	(2, '2023-02-03', 1, 0.010044794353196718, 74.41, NULL, NULL),
	(3, '2023-01-03', 1, NULL, 53.4, NULL, NULL),
	(3, '2023-01-04', 1, 0.0003745318352059712, 53.42, NULL, NULL),
	(3, '2023-01-05', 1, 0.004305503556720325, 53.65, NULL, NULL),
	(3, '2023-01-06', 1, 0.03373718546132354, 55.46, NULL, NULL),
	(3, '2023-01-09', 1, -0.014424810674359967, 54.66, NULL, NULL),
	(3, '2023-01-10', 1, -0.021587998536406916, 53.48, NULL, NULL),
	(3, '2023-01-11', 1, -0.017202692595362667, 52.56, NULL, NULL),
	(3, '2023-01-12', 1, -0.005517503805175017, 52.27, NULL, NULL),
	(3, '2023-01-13', 1, -0.011478859766596572, 51.67, NULL, NULL),
	(3, '2023-01-17', 1, 0.011225082252757757, 52.25, NULL, NULL),
	(3, '2023-01-18', 1, 0.005933014354067012, 52.56, NULL, NULL),
	(3, '2023-01-19', 1, -0.005517503805175017, 52.27, NULL, NULL),
	(3, '2023-01-20', 1, -0.03214080734647029, 50.59, NULL, NULL),
	(3, '2023-01-23', 1, 0.01699940699743041, 51.45, NULL, NULL),
	(3, '2023-01-24', 1, -0.020408163265306256, 50.4, NULL, NULL),
	(3, '2023-01-25', 1, -0.0031746031746030523, 50.24, NULL, NULL),
	(3, '2023-01-26', 1, -0.04040605095541405, 48.21, NULL, NULL),
	(3, '2023-01-27', 1, 0.00435594275046669, 48.42, NULL, NULL),
	(3, '2023-01-30', 1, -0.03159851301115246, 46.89, NULL, NULL),
	(3, '2023-01-31', 1, 0.0019193857965449368, 46.98, NULL, NULL),
	(3, '2023-02-01', 1, 0, 46.98, NULL, NULL),
	(3, '2023-02-02', 1, -0.03341847594721159, 45.41, NULL, NULL),
	(3, '2023-02-03', 1, 0.07465316009689493, 48.8, NULL, NULL),
	(4, '2023-01-03', 1, NULL, 72.53, NULL, NULL),
	(4, '2023-01-04', 1, 0.012960154418861114, 73.47, NULL, NULL),
	(4, '2023-01-05', 1, 0.004763849190145608, 73.82, NULL, NULL),
	(4, '2023-01-06', 1, 0.01178542400433491, 74.69, NULL, NULL),
	(4, '2023-01-09', 1, -0.004418262150220897, 74.36, NULL, NULL),
	(4, '2023-01-10', 1, -0.03523399677245842, 71.74, NULL, NULL),
	(4, '2023-01-11', 1, -0.007805965988290864, 71.18, NULL, NULL),
	(4, '2023-01-12', 1, 0.016156223658330804, 72.33, NULL, NULL),
	(4, '2023-01-13', 1, -0.001797317848748703, 72.2, NULL, NULL),
	(4, '2023-01-17', 1, -0.02465373961218842, 70.42, NULL, NULL),
	(4, '2023-01-18', 1, 0.012354444760011463, 71.29, NULL, NULL),
	(4, '2023-01-19', 1, -0.015850750455884577, 70.16, NULL, NULL),
	(4, '2023-01-20', 1, 0.0035632839224628565, 70.41, NULL, NULL),
	(4, '2023-01-23', 1, 0.0225820195994888, 72, NULL, NULL),
	(4, '2023-01-24', 1, 0.02055555555555566, 73.48, NULL, NULL),
	(4, '2023-01-25', 1, -0.013609145345672258, 72.48, NULL, NULL),
	(4, '2023-01-26', 1, 0.004966887417218624, 72.84, NULL, NULL),
	(4, '2023-01-27', 1, 0.030203185063152116, 75.04, NULL, NULL),
	(4, '2023-01-30', 1, -0.015724946695096054, 73.86, NULL, NULL),
	(4, '2023-01-31', 1, 0.003113999458434824, 74.09, NULL, NULL),
	(4, '2023-02-01', 1, 0.023889863679308787, 75.86, NULL, NULL),
	(4, '2023-02-02', 1, -0.03981017664118103, 72.84, NULL, NULL),
	(4, '2023-02-03', 1, 0.06177924217462927, 77.34, NULL, NULL),
	(1, '2023-02-06', 2, -0.011630388390951762, 92.63, NULL, NULL),
	(1, '2023-02-07', 2, 0.0065853395228328004, 93.24, NULL, NULL),
	(2, '2023-02-06', 2, -0.005106840478430241, 74.03, NULL, NULL),
	(2, '2023-02-07', 2, -0.00999594758881528, 73.29, NULL, NULL),
	(3, '2023-02-06', 2, 0.003278688524590345, 48.96, NULL, NULL),
	(3, '2023-02-07', 2, -0.013276143790849626, 48.31, NULL, NULL),
	(4, '2023-02-06', 2, -0.015128006206361566, 76.17, NULL, NULL),
	(4, '2023-02-07', 2, -0.011946960745700341, 75.26, NULL, NULL),
	(1, '2023-02-08', 4, -0.0038610038610038533, 92.88, NULL, NULL),
	(1, '2023-02-09', 4, 0.006567614125753574, 93.49, NULL, NULL),
	(2, '2023-02-08', 4, -0.015008868877063875, 72.19, NULL, NULL),
	(2, '2023-02-09', 4, -0.008588447153345391, 71.57, NULL, NULL),
	(3, '2023-02-08', 4, 0.010142827571931079, 48.8, NULL, NULL),
	(3, '2023-02-09', 4, 0.005327868852459172, 49.06, NULL, NULL),
	(4, '2023-02-08', 4, 0.017539197448843913, 76.58, NULL, NULL),
	(4, '2023-02-09', 4, 0.0030033951423349414, 76.81, NULL, NULL);
INSERT INTO public.comparison VALUES
	(1, 'core', '2023-01-26', '2023-02-09', 'Under long_only, sample on 15 days realised the least risk, 14.42%, but fewer than 126 days are too few to tell its lead from noise.', '2027-01-02 08:20:15.887148+00');
INSERT INTO public.comparison_row VALUES
	(1, 'long_only', 'sample', 15, 1, 0.14422370615747968, 0.1872576241470321, 0.07643201624349358, -0.5729373979867555, 2.5080643409102112, 0.2559709629139617, NULL, NULL, 0, NULL),
	(1, 'long_only', 'ledoit_wolf', 15, 2, 0.20842396767584773, 0.20241630927223087, 0.09574390508536743, -0.3274633582339246, 3.65873619195726, 0.4979230778901173, NULL, NULL, 0, NULL);
INSERT INTO public.decision VALUES
	(1, 'core', '2023-02-03', 'first', 'The portfolio had no targets.', 'scheduler', NULL, '2027-01-02 08:20:14.850611+00', '0.1.0', 0.25440894688279153, 0.1807912179744723, 0.5, true, 0.7487325401471971, 3.2277137195399277, NULL, '{}', '{}', '{}', '[]', '[]', '[]', '[]', '{"schedule": "weekly", "execution_lag": 1, "drift_trigger": null, "risk_trigger": null, "cooldown_days": 5, "objective": "min_variance", "mandate": "long_only", "risk_aversion": 50.0, "expected_returns": "historical", "penalty": null, "max_holdings": null, "max_weight": 0.5, "max_gross": null, "bounds": {}, "no_short": [], "group_bounds": {}, "beta_band": null, "net_band": null, "max_turnover": null, "turnover_penalty": 0.0, "risk_target": null, "do_not_trade": [], "estimator": {"name": "ledoit_wolf"}, "window": 15, "expanding": false, "min_history": null, "max_unpriced": 0.25, "most_liquid": null, "liquidity_window": 252, "membership": null, "groups": null, "signals": null, "cost_bps": 5.0, "borrow_bps": 0.0, "risk_free_rate": 0.0}', '{"source": "files", "price_set": "files of core", "calendar": "XNYS", "universe": ["A", "B", "C", "D"], "others": [], "market": null, "first_day": "2022-03-28", "as_of": "2023-02-03", "revision": 1, "references": {}, "outages": {"failed": {}, "unknown": {}}, "frozen": []}', '2023-02-08', 'superseded', '2027-01-02 08:20:14.857044+00', '2023-02-06', NULL),
	(3, 'core', '2023-02-03', 'manual', 'example', 'operator', NULL, '2027-01-02 08:20:15.110614+00', '0.1.0', 0.25440894688279153, 0.1807912179744723, 0.5, true, 0.7487325401471971, 3.2277137195399277, NULL, '{}', '{}', '{}', '[]', '[]', '[]', '[]', '{"schedule": "weekly", "execution_lag": 1, "drift_trigger": null, "risk_trigger": null, "cooldown_days": 5, "objective": "min_variance", "mandate": "long_only", "risk_aversion": 50.0, "expected_returns": "historical", "penalty": null, "max_holdings": null, "max_weight": 0.5, "max_gross": null, "bounds": {}, "no_short": [], "group_bounds": {}, "beta_band": null, "net_band": null, "max_turnover": null, "turnover_penalty": 0.0, "risk_target": null, "do_not_trade": [], "estimator": {"name": "ledoit_wolf"}, "window": 15, "expanding": false, "min_history": null, "max_unpriced": 0.25, "most_liquid": null, "liquidity_window": 252, "membership": null, "groups": null, "signals": null, "cost_bps": 5.0, "borrow_bps": 0.0, "risk_free_rate": 0.0}', '{"source": "files", "price_set": "files of core", "calendar": "XNYS", "universe": ["A", "B", "C", "D"], "others": [], "market": null, "first_day": "2022-03-28", "as_of": "2023-02-03", "revision": 1, "references": {}, "outages": {"failed": {}, "unknown": {}}, "frozen": []}', '2023-02-08', 'published', '2027-01-02 08:20:15.1169+00', '2023-02-06', '[]'),
	(2, 'neutral', '2023-02-03', 'first', 'The portfolio had no targets.', 'scheduler', NULL, '2027-01-02 08:20:14.924987+00', '0.1.0', 0.09134442020587354, 0.07255827357953036, 0.2665907212280683, true, 4.4783324330241724e-17, 3.951788967655204, NULL, '{}', '{}', '{}', '[]', '[]', '[]', '[]', '{"schedule": "daily", "execution_lag": 1, "drift_trigger": null, "risk_trigger": null, "cooldown_days": 5, "objective": "mean_variance", "mandate": "market_neutral", "risk_aversion": 50.0, "expected_returns": "historical", "penalty": null, "max_holdings": null, "max_weight": null, "max_gross": null, "bounds": {}, "no_short": [], "group_bounds": {}, "beta_band": null, "net_band": null, "max_turnover": null, "turnover_penalty": 0.0, "risk_target": null, "do_not_trade": [], "estimator": {"name": "ledoit_wolf"}, "window": 15, "expanding": false, "min_history": null, "max_unpriced": 0.25, "most_liquid": null, "liquidity_window": 252, "membership": null, "groups": null, "signals": null, "cost_bps": 5.0, "borrow_bps": 0.0, "risk_free_rate": 0.0}', '{"source": "files", "price_set": "files of core", "calendar": "XNYS", "universe": ["A", "B", "C", "D"], "others": [], "market": null, "first_day": "2022-03-28", "as_of": "2023-02-03", "revision": 1, "references": {}, "outages": {"failed": {}, "unknown": {}}, "frozen": []}', '2023-02-08', 'published', '2027-01-02 08:20:14.981105+00', '2023-02-06', '[]'),
	(4, 'neutral', '2023-02-09', 'calendar', 'The schedule fell due.', 'scheduler', NULL, '2027-01-02 08:20:15.779082+00', '0.1.0', 0.11253069684954078, 0.08242369516105628, 0.053869364480936564, false, -1.204890553578999e-16, 3.7871102587712095, NULL, '{}', '{}', '{}', '[]', '[]', '[]', '[]', '{"schedule": "daily", "execution_lag": 1, "drift_trigger": null, "risk_trigger": null, "cooldown_days": 5, "objective": "mean_variance", "mandate": "market_neutral", "risk_aversion": 50.0, "expected_returns": "historical", "penalty": null, "max_holdings": null, "max_weight": null, "max_gross": null, "bounds": {}, "no_short": [], "group_bounds": {}, "beta_band": null, "net_band": null, "max_turnover": null, "turnover_penalty": 0.0, "risk_target": null, "do_not_trade": [], "estimator": {"name": "ledoit_wolf"}, "window": 15, "expanding": false, "min_history": null, "max_unpriced": 0.25, "most_liquid": null, "liquidity_window": 252, "membership": null, "groups": null, "signals": null, "cost_bps": 5.0, "borrow_bps": 0.0, "risk_free_rate": 0.0}', '{"source": "files", "price_set": "files of core", "calendar": "XNYS", "universe": ["A", "B", "C", "D"], "others": [], "market": null, "first_day": "2022-04-01", "as_of": "2023-02-09", "revision": 4, "references": {}, "outages": {"failed": {}, "unknown": {}}, "frozen": []}', '2023-02-14', 'proposed', NULL, NULL, NULL);
INSERT INTO public.holdings_import VALUES
	(1, 'core', '2023-02-07', '2027-01-02 08:20:15.244039+00', 2, 500, '{"A": 30.0, "D": 20.0}', '{"A": 93.24, "D": 75.26}', '{}', '{}');
INSERT INTO public.instrument VALUES
	(1, 'files of core', 'A', NULL, '2022-03-28', '2023-01-03', '2023-02-09'),
	(2, 'files of core', 'B', NULL, '2022-03-28', '2023-01-03', '2023-02-09'),
	(3, 'files of core', 'C', NULL, '2022-03-28', '2023-01-03', '2023-02-09'),
	(4, 'files of core', 'D', NULL, '2022-03-28', '2023-01-03', '2023-02-09');
INSERT INTO public.operator_action VALUES
	(1, 'approve', 'neutral', 'decision 2', 'operator', 'example', '2027-01-02 08:20:14.981242+00'),
	(2, 'import holdings', 'core', '2 positions on 2023-02-07', 'operator', 'example', '2027-01-02 08:20:15.246951+00'),
	(3, 'correct price', NULL, 'B on 2023-02-02 to 74.67', 'operator', 'example', '2027-01-02 08:20:15.371407+00'),
	(4, 'freeze', 'core', 'D in core', 'operator', 'example', '2027-01-02 08:20:15.55652+00');
INSERT INTO public.portfolio VALUES
	('neutral', '/srv/rebalancer/rebalancer.toml', true, 'files', 'files of core', 'XNYS', 60, '{"schedule": "daily", "execution_lag": 1, "drift_trigger": null, "risk_trigger": null, "cooldown_days": 5, "objective": "mean_variance", "mandate": "market_neutral", "risk_aversion": 50.0, "expected_returns": "historical", "penalty": null, "max_holdings": null, "max_weight": null, "max_gross": null, "bounds": {}, "no_short": [], "group_bounds": {}, "beta_band": null, "net_band": null, "max_turnover": null, "turnover_penalty": 0.0, "risk_target": null, "do_not_trade": [], "estimator": {"name": "ledoit_wolf"}, "window": 15, "expanding": false, "min_history": null, "max_unpriced": 0.25, "most_liquid": null, "liquidity_window": 252, "membership": null, "groups": null, "signals": null, "cost_bps": 5.0, "borrow_bps": 0.0, "risk_free_rate": 0.0, "calendar": "XNYS", "guards": {"max_turnover": null, "turnover_days": 21, "max_position": null, "max_gross": null, "max_forecast_risk": null}, "require_approval": true, "proposal_days": 3, "orders": {"lot_size": 1, "lots": {}, "cash_reserve": 0.0, "fee": 0.0, "fee_bps": 0.0, "min_order": 0.0}, "compare": null}', '2027-01-02 08:20:14.888451+00', 4, '2023-02-09', NULL, '2023-02-09', 0, 0, '{"A": 0.1129958033677416, "B": -0.1252935787310752, "C": -0.13557279081320228, "D": 0.154225283433358}', NULL, '{"position": 0.0, "net": 0.006354717256822129, "gross": 0.0}', '2023-02-09 21:00:00+00', '2023-02-10 21:00:00+00', '2023-02-10 21:00:00+00', NULL),
	('core', '/srv/rebalancer/rebalancer.toml', true, 'files', 'files of core', 'XNYS', 60, '{"schedule": "weekly", "execution_lag": 1, "drift_trigger": null, "risk_trigger": null, "cooldown_days": 5, "objective": "min_variance", "mandate": "long_only", "risk_aversion": 50.0, "expected_returns": "historical", "penalty": null, "max_holdings": null, "max_weight": 0.5, "max_gross": null, "bounds": {}, "no_short": [], "group_bounds": {}, "beta_band": null, "net_band": null, "max_turnover": null, "turnover_penalty": 0.0, "risk_target": null, "do_not_trade": [], "estimator": {"name": "ledoit_wolf"}, "window": 15, "expanding": false, "min_history": null, "max_unpriced": 0.25, "most_liquid": null, "liquidity_window": 252, "membership": null, "groups": null, "signals": null, "cost_bps": 5.0, "borrow_bps": 0.0, "risk_free_rate": 0.0, "calendar": "XNYS", "guards": {"max_turnover": null, "turnover_days": 21, "max_position": null, "max_gross": null, "max_forecast_risk": null}, "require_approval": false, "proposal_days": 3, "orders": {"lot_size": 1, "lots": {}, "cash_reserve": 0.0, "fee": 0.0, "fee_bps": 0.0, "min_order": 0.0}, "compare": null}', '2027-01-02 08:20:14.800016+00', 4, '2023-02-09', NULL, '2023-02-09', 0, 0, '{"A": 0.579375735916875, "D": 0.3173376851411928}', NULL, '{"position": 0.07937573591687497, "net": 0.10328657894193216, "gross": 0.0}', '2023-02-09 21:00:00+00', '2023-02-10 21:00:00+00', '2023-02-10 21:00:00+00', NULL);
INSERT INTO public.revision VALUES
	(1, 'files of core', NULL, '2027-01-02 08:20:14.78618+00'),
	(2, 'files of core', '2023-02-06', '2027-01-02 08:20:15.20679+00'),
	(3, 'files of core', '2023-02-02', '2027-01-02 08:20:15.369806+00'),
	(4, 'files of core', '2023-02-08', '2027-01-02 08:20:15.631735+00');
INSERT INTO public.ruling VALUES
	(3, 'B', '2023-02-02', 'correct', 74.67);
INSERT INTO public.run VALUES
	(1, 'core', 'scheduled', '2023-02-03', 'published', 'Published decision 1, effective 2023-02-06.', '2027-01-02 08:20:14.72935+00', '2027-01-02 08:20:14.859367+00', '{"fetch": 0.06615963199965336, "track": 0.034969257999364345, "rebalance": 0.028706005999993067}', 1),
	(2, 'neutral', 'scheduled', '2023-02-03', 'proposed', 'Decision 2 awaits approval. Review it with `rebalancer explain neutral`, then approve or reject it.', '2027-01-02 08:20:14.867128+00', '2027-01-02 08:20:14.929021+00', '{"fetch": 0.01835877499979688, "track": 0.018480907000594016, "rebalance": 0.02488271599941072}', 1),
	(3, 'core', 'manual', '2023-02-03', 'published', 'Published decision 3, effective 2023-02-06.', '2027-01-02 08:20:14.997491+00', '2027-01-02 08:20:15.119103+00', '{"fetch": 0.07187463799982652, "track": 0.023223144999974465, "rebalance": 0.02632559300036519}', 2),
	(4, 'core', 'scheduled', '2023-02-09', 'unchanged', 'No rebalance is due.', '2027-01-02 08:20:15.581648+00', '2027-01-02 08:20:15.696699+00', '{"fetch": 0.05413563499951124, "track": 0.03646083799958433, "rebalance": 0.024217075000706245}', 1),
	(5, 'neutral', 'scheduled', '2023-02-09', 'proposed', 'Decision 4 awaits approval. Review it with `rebalancer explain neutral`, then approve or reject it.', '2027-01-02 08:20:15.704901+00', '2027-01-02 08:20:15.78653+00', '{"fetch": 0.021382145000643504, "track": 0.026088550000167743, "rebalance": 0.03396455300025991}', 2);
INSERT INTO public.target_weight VALUES
	(1, 'A', 0.3609827339935694, 0, 0.36098273399356934),
	(1, 'B', 0.3830469294826277, 0, 0.3830469294826277),
	(1, 'C', 0.12459925328687224, 0, 0.12459925328687224),
	(1, 'D', 0.1313710832369307, 0, 0.13137108323693072),
	(2, 'A', 0.1126723735867346, 0, 0.16901883972449322),
	(2, 'B', -0.13042900197626733, 0, 0.18643203561738148),
	(2, 'C', -0.13616171925180104, 0, 0.30765629858397103),
	(2, 'D', 0.15391834764133366, 0, 0.33689282607415433),
	(3, 'A', 0.3609827339935694, 0, 0.36098273399356934),
	(3, 'B', 0.3830469294826277, 0, 0.3830469294826277),
	(3, 'C', 0.12459925328687224, 0, 0.12459925328687224),
	(3, 'D', 0.1313710832369307, 0, 0.13137108323693072),
	(4, 'A', 0.12039664336527917, 0.1129958033677416, 0.14954688833511814),
	(4, 'B', -0.11341535141521203, -0.1252935787310752, 0.08221480874807292),
	(4, 'C', -0.19261951392254995, -0.13557279081320228, 0.4401024133715203),
	(4, 'D', 0.18563822197248275, 0.154225283433358, 0.32813588954528866);
INSERT INTO public.track_day VALUES
	('core', '2023-02-06', 3, -0.0005, 0, 0.9995, 0.0004999999999999449, 0.0005, 0.5, 1, 1, 0, NULL, NULL, NULL, '{"A": 0.3609827339935694, "B": 0.3830469294826277, "C": 0.12459925328687224, "D": 0.1313710832369307}'),
	('core', '2023-02-07', 3, -0.00467540594335758, -0.0071584281506331116, 0.9948269317596141, 0.005173068240385881, 0, 0, 0.8958853906380144, 0.8958853906380144, 0.4555888780885071, NULL, NULL, NULL, '{"A": 0.5824587706146926, "D": 0.3134266200233217}'),
	('core', '2023-02-08', 3, 0.0032483758120940287, 0.002203038070676816, 0.9980585035019618, 0.0019414964980382088, 0, 0, 0.896222498962225, 0.896222498962225, 0.4557574322506124, NULL, NULL, NULL, NULL),
	('core', '2023-02-09', 3, 0.004753009547530107, 0.001577607741800574, 1.0028022850981002, 0, 0, 0, 0.8967134210580678, 0.8967134210580678, 0.45600289329853383, NULL, NULL, NULL, NULL),
	('neutral', '2023-02-06', 2, -0.0002665907212280683, 0, 0.999733409278772, 0.00026659072122803273, 0.0002665907212280683, 0.2665907212280683, 0.5331814424561366, -1.1102230246251565e-16, 0, NULL, NULL, NULL, '{"A": 0.1126723735867346, "B": -0.13042900197626733, "C": -0.13616171925180104, "D": 0.15391834764133366}'),
	('neutral', '2023-02-07', 2, 0.0020145934090103346, -0.0071584281506331116, 1.0017474656158725, 0, 0, 0, 0.5279095846325681, 0.0020105429823695765, 0.003149890302261274, NULL, NULL, NULL, NULL),
	('neutral', '2023-02-08', 2, 0.002799114046113438, 0.002203038070676816, 1.0045514710175365, 0, 0, 0, 0.5280822611540376, 0.004796231828603233, 0.0026358846818032994, NULL, NULL, NULL, NULL),
	('neutral', '2023-02-09', 2, 0.0015684525003896166, 0.001577607741800574, 1.006127062284024, 0, 0, 0, 0.528087456345377, 0.0063547172568221375, 0.003177358628411127, NULL, NULL, NULL, NULL);
INSERT INTO public.trading_freeze VALUES
	('core', 'D', 'operator', 'example', '2027-01-02 08:20:15.559001+00');
SELECT pg_catalog.setval('public.comparison_id_seq', 1, true);
SELECT pg_catalog.setval('public.decision_id_seq', 4, true);
SELECT pg_catalog.setval('public.holdings_import_id_seq', 1, true);
SELECT pg_catalog.setval('public.instrument_id_seq', 4, true);
SELECT pg_catalog.setval('public.operator_action_id_seq', 4, true);
SELECT pg_catalog.setval('public.revision_id_seq', 4, true);
SELECT pg_catalog.setval('public.run_id_seq', 5, true);
ALTER TABLE ONLY public.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.bar
    ADD CONSTRAINT bar_pkey PRIMARY KEY (instrument_id, day, revision_id);
ALTER TABLE ONLY public.comparison
    ADD CONSTRAINT comparison_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.comparison_row
    ADD CONSTRAINT comparison_row_pkey PRIMARY KEY (comparison_id, mandate, estimator, window_days);
ALTER TABLE ONLY public.decision
    ADD CONSTRAINT decision_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.decision
    ADD CONSTRAINT decision_request_id_key UNIQUE (request_id);
ALTER TABLE ONLY public.holdings_import
    ADD CONSTRAINT holdings_import_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.instrument
    ADD CONSTRAINT instrument_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.operator_action
    ADD CONSTRAINT operator_action_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.portfolio
    ADD CONSTRAINT portfolio_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.revision
    ADD CONSTRAINT revision_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.ruling
    ADD CONSTRAINT ruling_pkey PRIMARY KEY (revision_id);
ALTER TABLE ONLY public.run
    ADD CONSTRAINT run_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.target_weight
    ADD CONSTRAINT target_weight_pkey PRIMARY KEY (decision_id, ticker);
ALTER TABLE ONLY public.track_day
    ADD CONSTRAINT track_day_pkey PRIMARY KEY (portfolio, day);
ALTER TABLE ONLY public.trading_freeze
    ADD CONSTRAINT trading_freeze_pkey PRIMARY KEY (portfolio, ticker);
CREATE INDEX decisions_by_status ON public.decision USING btree (portfolio, status, id);
CREATE INDEX ix_comparison_portfolio ON public.comparison USING btree (portfolio);
CREATE INDEX ix_holdings_import_portfolio ON public.holdings_import USING btree (portfolio);
CREATE UNIQUE INDEX one_instrument_a_ticker ON public.instrument USING btree (price_set, ticker);
CREATE UNIQUE INDEX one_scheduled_decision_a_day ON public.decision USING btree (portfolio, as_of) WHERE ((triggered_by)::text <> 'manual'::text);
CREATE INDEX runs_by_outcome ON public.run USING btree (portfolio, outcome, id);
ALTER TABLE ONLY public.comparison_row
    ADD CONSTRAINT comparison_row_comparison_id_fkey FOREIGN KEY (comparison_id) REFERENCES public.comparison(id);
ALTER TABLE ONLY public.decision
    ADD CONSTRAINT decision_portfolio_fkey FOREIGN KEY (portfolio) REFERENCES public.portfolio(name);
ALTER TABLE ONLY public.holdings_import
    ADD CONSTRAINT holdings_import_portfolio_fkey FOREIGN KEY (portfolio) REFERENCES public.portfolio(name);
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

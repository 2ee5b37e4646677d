// Token formats, by what their issuers put in them. Most were checked against the rules of gitleaks (MIT).

export interface Format {
  readonly kind: string;
  /** Literal texts, of which a token holds one. */
  readonly marks: readonly string[];
  /** What follows the mark. An unbounded repeat that can run over another mark must come last, to keep time linear. */
  readonly after: RegExp;
  /** The part of the token before the mark, if the mark is not its start. */
  readonly before?: RegExp;
  /** The mark is a label beside the secret, and stays. */
  readonly labelled?: boolean;
  /** Ordinary text has this shape too, so what follows the mark must look random. */
  readonly loose?: boolean;
}

const base64Start = (text: string) => Buffer.from(text.slice(0, 24)).toString('base64');
const PEM_HEADERS = ['', 'RSA ', 'EC ', 'DSA ', 'OPENSSH ', 'ENCRYPTED '].map(
  (sort) => `-----BEGIN ${sort}PRIVATE KEY-----`,
);

// biome-ignore format: one line for each format
export const FORMATS: readonly Format[] = [
  // Source hosts and package registries
  { kind: 'github-token', marks: ['ghp_', 'gho_', 'ghu_', 'ghs_', 'ghr_'], after: /[A-Za-z0-9]{30,}/ },
  { kind: 'github-token', marks: ['github_pat_'], after: /[A-Za-z0-9]{20}\w{20,}/ },
  { kind: 'gitlab-token', marks: ['glpat-', 'gldt-', 'glrt-', 'glptt-', 'glcbt-', 'glft-', 'gloas-', 'glsoat-', 'glagent-', 'glimt-', 'glffct-', 'GR1348941'], after: /[\w-]{20,}(?:(?:\.[0-9a-z]{2})?\.[0-9a-z]{9})?/ },
  { kind: 'atlassian-token', marks: ['ATATT3', 'ATCTT3'], after: /[\w=-]{100,}/ },
  { kind: 'npm-token', marks: ['npm_'], after: /[A-Za-z0-9]{36,}/ },
  { kind: 'pypi-token', marks: ['pypi-AgE'], after: /[\w-]{50,}/ },
  { kind: 'rubygems-token', marks: ['rubygems_'], after: /[a-f0-9]{48,}/ },
  { kind: 'docker-token', marks: ['dckr_pat_', 'dckr_oat_'], after: /[\w-]{24,}/ },
  { kind: 'artifactory-token', marks: ['AKCp', 'cmVmdGtu'], after: /[A-Za-z0-9]{56,69}(?![\w+/])/ },

  // Model providers
  { kind: 'anthropic-key', marks: ['sk-ant-'], after: /[a-z]{2,8}\d\d-[\w-]{20,}/ },
  { kind: 'openai-key', marks: ['sk-proj-', 'sk-svcacct-', 'sk-admin-'], after: /[\w-]{40,}/ },
  { kind: 'openrouter-key', marks: ['sk-or-v1-'], after: /[a-f0-9]{64,}/ },
  { kind: 'api-key', marks: ['sk-'], after: /[A-Za-z0-9]{32,}[\w-]*/ },
  { kind: 'api-key', marks: ['sk-'], after: /[\w-]{20,}/, loose: true },
  { kind: 'huggingface-token', marks: ['hf_', 'api_org_'], after: /[A-Za-z0-9]{34,40}(?![\w-])/ },
  { kind: 'groq-key', marks: ['gsk_'], after: /[A-Za-z0-9]{48,}/ },
  { kind: 'xai-key', marks: ['xai-'], after: /[A-Za-z0-9]{70,}/ },
  { kind: 'perplexity-key', marks: ['pplx-'], after: /[A-Za-z0-9]{48,}/ },
  { kind: 'replicate-token', marks: ['r8_'], after: /[A-Za-z0-9]{37}(?![\w-])/ },
  { kind: 'nvidia-key', marks: ['nvapi-'], after: /[\w-]{60,}/ },
  { kind: 'langsmith-key', marks: ['lsv2_pt_', 'lsv2_sk_'], after: /[a-f0-9]{32}_[a-f0-9]{10}/ },
  { kind: 'pinecone-key', marks: ['pcsk_'], after: /\w{60,}/ },
  { kind: 'tavily-key', marks: ['tvly-'], after: /[\w-]{32,}/ },

  // Clouds and infrastructure
  { kind: 'aws-key-id', marks: ['AKIA', 'ASIA', 'ABIA', 'ACCA'], after: /[A-Z0-9]{16}(?![A-Za-z0-9+])/ },
  { kind: 'aws-session-token', marks: ['IQoJb3JpZ2lu', 'FwoGZXIvYXdz', 'FQoGZXIvYXdz'], after: /[A-Za-z0-9+/=%]{100,}/ },
  { kind: 'aws-bedrock-key', marks: ['ABSKQmVkcm9j', 'bedrock-api-key-'], after: /[A-Za-z0-9+/=]{90,}/ },
  { kind: 'alibaba-key-id', marks: ['LTAI'], after: /[A-Za-z0-9]{20}(?![\w+/])/ },
  { kind: 'google-key', marks: ['AIza'], after: /[\w-]{35}(?![A-Za-z0-9+/])/ },
  { kind: 'google-client-secret', marks: ['GOCSPX-'], after: /[\w-]{24,}/ },
  { kind: 'google-token', marks: ['ya29.'], after: /(?:[a-z]\.)?[\w-]{30,}/ },
  { kind: 'google-token', marks: ['1//0'], after: /[\w-]{40,}/ },
  { kind: 'azure-client-secret', marks: ['Q~'], before: /[\w~.-]{3}\d/, after: /[\w~.-]{31,34}(?![\w~-])/ },
  { kind: 'azure-key', marks: ['AccountKey=', 'SharedAccessKey='], after: /[A-Za-z0-9+/=]{40,}/, labelled: true },
  { kind: 'digitalocean-token', marks: ['dop_v1_', 'doo_v1_', 'dor_v1_'], after: /[a-f0-9]{64,}/ },
  { kind: 'heroku-key', marks: ['HRKU-'], after: /[\w-]{36,}/ },
  { kind: 'fly-token', marks: ['fm1a_', 'fm1r_', 'fm2_'], after: /[A-Za-z0-9+/=]{100,}/ },
  { kind: 'fly-token', marks: ['fo1_'], after: /[\w-]{43}(?![\w-])/ },
  { kind: 'netlify-token', marks: ['nfp_'], after: /[A-Za-z0-9]{36,}/ },
  { kind: 'supabase-key', marks: ['sbp_'], after: /[a-f0-9]{40,}/ },
  { kind: 'supabase-key', marks: ['sb_secret_'], after: /[\w-]{30,}/ },
  { kind: 'planetscale-token', marks: ['pscale_tkn_', 'pscale_pw_', 'pscale_oauth_'], after: /[\w=-]{32,}/ },
  { kind: 'databricks-token', marks: ['dapi'], after: /[a-f0-9]{32}(?:-\d)?(?!\w)/ },
  { kind: 'terraform-token', marks: ['.atlasv1.'], before: /[A-Za-z0-9]{14}/, after: /[\w=-]{60,}/ },
  { kind: 'pulumi-token', marks: ['pul-'], after: /[a-f0-9]{40,}/ },
  { kind: 'openshift-token', marks: ['sha256~'], after: /[\w-]{43,}/ },
  { kind: 'tailscale-key', marks: ['tskey-'], after: /[a-z]{3,8}-\w{6,20}-\w{20,}/ },

  // Secret stores and keys
  { kind: 'vault-token', marks: ['hvs.', 'hvb.', 'hvr.'], after: /[\w-]{24,}/, loose: true },
  { kind: 'doppler-token', marks: ['dp.pt.', 'dp.st.', 'dp.sa.', 'dp.ct.'], after: /(?:[\w-]{1,35}\.)?[A-Za-z0-9]{40,}/ },
  { kind: '1password-token', marks: ['ops_eyJ'], after: /[\w+/=-]{200,}/ },
  { kind: 'age-key', marks: ['AGE-SECRET-KEY-1'], after: /[A-Z0-9]{58,}/ },
  { kind: 'private-key', marks: PEM_HEADERS.map(base64Start), after: /[A-Za-z0-9+/=]{40,}/ },

  // Payments, mail and chat
  { kind: 'stripe-key', marks: ['sk_live_', 'sk_test_', 'rk_live_', 'rk_test_'], after: /[A-Za-z0-9]{16,}/ },
  { kind: 'webhook-secret', marks: ['whsec_'], after: /[A-Za-z0-9+/=]{24,}/ },
  { kind: 'square-token', marks: ['sq0atp-', 'sq0csp-'], after: /[\w-]{22,}/ },
  { kind: 'shopify-token', marks: ['shpat_', 'shpca_', 'shppa_', 'shpss_'], after: /[a-fA-F0-9]{32,}/ },
  { kind: 'twilio-key', marks: ['SK'], after: /[a-f0-9]{32}(?![\w+/])/ },
  { kind: 'sendgrid-key', marks: ['SG.'], after: /[\w-]{20,24}\.[\w-]{39,}/ },
  { kind: 'brevo-key', marks: ['xkeysib-', 'xsmtpsib-'], after: /[a-f0-9]{64}-[A-Za-z0-9]{16}/ },
  { kind: 'mailchimp-key', marks: ['-us'], before: /[a-f0-9]{32}/, after: /\d\d?(?![\w-])/ },
  { kind: 'slack-token', marks: ['xoxb-', 'xoxp-', 'xoxa-', 'xoxr-', 'xoxs-', 'xoxo-', 'xoxc-', 'xoxe-', 'xapp-'], after: /\d[A-Za-z0-9-]{18,}/ },
  { kind: 'slack-webhook', marks: ['hooks.slack.com/services/', 'hooks.slack.com/workflows/', 'hooks.slack.com/triggers/'], after: /[A-Za-z0-9/]{40,}/, labelled: true },
  { kind: 'discord-webhook', marks: ['discord.com/api/webhooks/', 'discordapp.com/api/webhooks/'], after: /\d{17,20}\/[\w-]{60,}/, labelled: true },
  { kind: 'telegram-token', marks: [':AA'], before: /(?:bot)?\d{8,12}/, after: /[\w-]{32,34}(?![\w-])/ },

  // Other services
  { kind: 'sentry-token', marks: ['sntrys_', 'sntryu_'], after: /[\w+/=]{60,}/ },
  { kind: 'grafana-token', marks: ['glsa_', 'glc_eyJ', 'eyJrIjoi'], after: /[\w+/=]{38,}/ },
  { kind: 'newrelic-key', marks: ['NRAK-'], after: /[A-Z0-9]{27,}/ },
  { kind: 'dynatrace-token', marks: ['dt0c01.'], after: /[A-Za-z0-9]{24}\.[A-Za-z0-9]{64}/ },
  { kind: 'sonar-token', marks: ['squ_', 'sqp_', 'sqa_'], after: /[a-f0-9]{40,}/ },
  { kind: 'postman-key', marks: ['PMAK-'], after: /[a-f0-9]{24}-[a-f0-9]{34}/ },
  { kind: 'linear-key', marks: ['lin_api_', 'lin_oauth_'], after: /[A-Za-z0-9]{40,}/ },
  { kind: 'notion-token', marks: ['ntn_'], after: /\d{11}[A-Za-z0-9]{35,}/ },
  { kind: 'figma-token', marks: ['figd_'], after: /[\w-]{40,}/ },

  // Any issuer
  { kind: 'jwt', marks: ['.eyJ'], before: /eyJ[\w-]{7,}/, after: /[\w-]{7,}\.[\w-]{10,}/ },
  { kind: 'bearer-token', marks: ['Bearer ', 'bearer ', 'ation: token ', 'ation: Token '], after: /[\w.~+/=-]{20,}/, labelled: true, loose: true },
  { kind: 'basic-credentials', marks: ['ation: Basic ', 'ation": "Basic ', 'ation":"Basic '], after: /[A-Za-z0-9+/=]{12,}/, labelled: true },
  { kind: 'basic-credentials', marks: [' -u ', ' --user '], after: /[\w.@-]{1,64}:(?!\$[{(A-Z])[^\s"'`\\/]{12,}(?![^\s"'`\\])/, labelled: true, loose: true },
];

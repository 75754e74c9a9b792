//! Credentials and management keys on a line, which are never shown or stored.

mod management;
mod name;
mod value;

use std::borrow::Cow;
use std::ops::Range;

use self::name::Name;
use crate::read::keywords::Keywords;

pub const MASK: &str = "(not shown)";

const URL: &str = "://";
/// Every name of a secret holds one of these, in lower case, in upper case or capitalised.
const WORDS: [&str; 12] = [
    "key", "token", "secret", "pass", "pwd", "cred", "auth", "bearer", "cookie", "sig", "jwt",
    "psk",
];
const OTHER_HINTS: [&str; 5] = [URL, "_PAT", "_PW", "_SAS", management::KEY_OPTION];

static HINTS: Keywords = Keywords::new(|| {
    let spellings =
        |word: &str| [word.to_owned(), word.to_uppercase(), word[..1].to_uppercase() + &word[1..]];
    WORDS.into_iter().flat_map(spellings).chain(OTHER_HINTS.map(str::to_owned)).collect()
});

/// If not, no line of this shape holds a secret.
pub fn may_be_in_shape(shape: &[u8]) -> bool {
    HINTS.may_be_in(shape)
}

/// Where the secrets in `text` are, in order and with no overlap.
pub fn find(text: &[u8]) -> Vec<Range<usize>> {
    let (mut secrets, mut from) = (Vec::new(), 0);
    while let Some(hint) = HINTS.find(text, from) {
        let (secret, end) = if &text[hint.clone()] == URL.as_bytes() {
            (value::userinfo(text, hint.end), hint.end)
        } else if &text[hint.clone()] == management::KEY_OPTION.as_bytes() {
            (management::after_option(text, hint.start), hint.end)
        } else {
            let name = Name::around(text, hint);
            (management::key(&name).or_else(|| value::of(&name)), name.range.end)
        };
        from = secret.as_ref().map_or(end, |secret| secret.end);
        secrets.extend(secret);
    }
    secrets
}

/// The part `shown` of `text`, with a mask for each of `secrets` that reaches into it.
pub fn without<'a>(text: &'a [u8], shown: Range<usize>, secrets: &[Range<usize>]) -> Cow<'a, [u8]> {
    if secrets.is_empty() {
        return text[shown].into();
    }
    let (mut kept, mut from) = (Vec::with_capacity(shown.len()), shown.start);
    for secret in secrets.iter().filter(|it| it.start < shown.end && shown.start < it.end) {
        kept.extend(&text[from..secret.start.max(from)]);
        kept.extend(MASK.as_bytes());
        from = secret.end.min(shown.end);
    }
    kept.extend(&text[from..shown.end]);
    kept.into()
}

/// `text` with its secrets masked.
pub fn masked(text: &str) -> Cow<'_, str> {
    let bytes = text.as_bytes();
    match without(bytes, 0..bytes.len(), &find(bytes)) {
        Cow::Borrowed(_) => text.into(),
        Cow::Owned(kept) => String::from_utf8_lossy(&kept).into_owned().into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// In each line, what stands between « and » is masked, and nothing else.
    fn check(lines: &str) {
        for line in lines.lines().map(str::trim) {
            let pieces: Vec<&str> = line.split(['«', '»']).collect();
            let wanted = Vec::from_iter(pieces.iter().copied().step_by(2)).join(MASK);
            assert_eq!(masked(&pieces.concat()), wanted);
            assert_eq!(masked(&wanted), wanted, "masking twice");
        }
    }

    #[test]
    fn variables_and_options_named_like_secrets_are_masked() {
        check(
            r#"HF_TOKEN=«made0up» WANDB_API_KEY=«made0up» train.py
            PGPASSWORD=«made,0;up&x» psql; DB_PASS=«made0up»; GITHUB_PAT=«made0up»
            export AWS_SECRET_ACCESS_KEY="«made \" up»" AWS_ACCESS_KEY_ID='«made up»' A=1
            API_KEY_PROD=«made0up» TOKEN_2=«made0up» db_password_prod=«made0up» KEY=«made0up»
            run --token «made0up» --api-key=«made0up» --password '«made up»' --key «made0up» -v
            run -password «-made0up» --hf_token  «made0up» --use-auth-token --verbose
            -Dfs.s3a.secret.key=«made0up» --env=MY_SECRET=«made0up» +wandb.apiKey=«made0up»
            ['run', '--token', '«made0up»', '--lr', '3'] ('HF_TOKEN', '«made0up»')
            os.environ['HF_TOKEN'] = '«made0up»'
            Namespace(hf_token='«made0up»', password=b'«made0up»', lr=3)
            SLURM_JWT=«made0up» PSK=«made0up» DB_PW=«made0up» DBPASS=«made0up» APPKEY=«made0up»
            Server=db;Pwd=«made0up»
            PASSWORD="«never closed»"#,
        );
    }

    #[test]
    fn members_of_json_python_and_yaml_are_masked() {
        check(
            r#"{"token":"«made0up»","clientSecret": "«made up»","pin_password":«1234», "n":1}
            {'api_key': '«made0up»', 'api_keys': [«'made', 'up'»], 'lr': 3}
            {"log":"{\"password\": \"«made up»\"} HF_TOKEN=«made0up»","n":1}
            {"name":"HF_TOKEN","value":"«made0up»"} {"credentials": {"password": "«made0up»"}}
            password: «made0up», access_token : «made0up» :secret => "«made0up»""#,
        );
    }

    #[test]
    fn headers_are_masked() {
        check(
            r#"-H "Authorization: Bearer «made.0.up»" -H 'X-Api-Key: «made0up»' failed
            authorization: Basic «bWFkZTp1cA==» failed
            {'Authorization': '«Bearer made0up»'} Authorization: «made0up» failed
            sent Bearer «made0up0token» and Cookie: «a=made; b=up» failed"#,
        );
    }

    #[test]
    fn passwords_and_signatures_in_urls_are_masked() {
        check(
            r#"redis://«:made0up»@meta:6379: failed
            https://«made0up»@git.example/x and "s3://«me:made/0@up»@bucket/x"
            https://x.example/a?sv=2024&sig=«made%2B0up»&se=1 ?key=«made0up»#top
            /a?X-Amz-Credential=«made»&X-Amz-Signature=«0up»&X-Amz-Expires=60
            "https://x.example/a?b=1\u0026sig=«made0up»\u0026c=2" /a?b=1&amp;token=«made0up»&c
            cut off at postgres://«me:made0»"#,
        );
    }

    #[test]
    fn management_keys_are_masked() {
        check(
            "M_Key «0x00000000deadbeef», sm_key: «17», m_key....«0x5e», sa_key «1»
            Loading Cached Option:cc_key = «0x0000000000005ec2» key_mgr_seed «0x5ec2»
            CC Key «0x5ec2» SM Key <«0x5ec2»> vs_key «0x5ec2» n2n_key «5» am_key «0x5ec2»
            Non-Zero MAD SM_Key: «0x5ec2» != SM_Key: «0x1»; SA MAD ignored
            Mkey:.......«0x5ec2», MKey «0x5ec2», mkey «0x0000000000005ec2», --smkey «7»
            sm_key mismatch: local key «0x0000000000005ec2», remote key is «0000000000005ec2»
            Key:0x0002c90300000011 already exists in:/var/cache/guid2mkey with value:«0x5ec2».
            smpquery -y «0x5ec2» --m_key «0x5ec2» IBWHY_M_KEY=«0x5ec2» OSM_MKEY=«0x00005ec25ec2»",
        );
    }

    #[test]
    fn the_keys_of_rdma_are_evidence() {
        check(
            "rkey 0x6029 lkey=0x1f2e pkey: 0x8001 qkey=0x11111111 NCCL_IB_PKEY=0x8001 --pkey 1
            R_Key=0x6029 L_Key: 0x1 Bad P_Key:0x8001 Q_Key=0x1b rKey=0x1 remote_key=0x6029
            remote key 0x6029, local key 0x1f2e, mr_key=0x77, UCX_IB_PKEY=auto
            CREATE_MKEY(0x200) op_mod(0x0) failed, mkey 0x1234ab, mkey=0x12, create mkey: -12
            m_key_lease_period 60 m_key_protection_level = 2 cc_key_enable 1 MkeyViolations:..3
            Possible mis-set mkey? Port 0x1 has unknown M_Key, protection level 2",
        );
    }

    #[test]
    fn harmless_words_stay() {
        check(
            "41230 tokens/s max_tokens=4096 --max-tokens 10 tokens: 5 tokenizer=gpt2 token/s: 3
            eos_token_id=2 pad_token='<pad>' time_to_first_token=0.3 use_auth_token=True
            TOKENIZERS_PARALLELISM=false MAX_TOKEN_LEN=9 HF_TOKEN_PATH=/x --password-file /x
            PWD=/home/me pass: 3 bypass=1 sig=9 signal: 11 signature: bad, auth: failed
            /run/secrets/token: No such file; credentials.py:44 Token::parse key=layer.0
            tcp://10.0.0.1:29500 tcp://[fe80::1]:1 http://x.example/a@b?n=1 tcp://head:29500
            NCCL_TOPO_PATH=/x BYPASS=1 credits=8 seed=42 SSH_AUTH_SOCK=/tmp/x keyword=a password=None",
        );
    }

    proptest::proptest! {
        #[test]
        fn secrets_are_in_order_in_any_text(
            line in r#"(token|--key|m_key|://|-y 0x|Bearer|Cookie|\\u0026|[ =:@"'\\\[\],;&1é])*"#
        ) {
            let secrets = find(line.as_bytes());
            assert!(secrets.is_sorted_by(|a, b| a.end <= b.start));
            assert!(secrets.iter().all(|it| !it.is_empty() && line.get(it.clone()).is_some()));
        }
    }
}

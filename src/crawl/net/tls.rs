//! TLS settings. The system's certificates are read at the first need, which a crawl of plain http never has.

use std::sync::{Arc, OnceLock};

use rustls::{ClientConfig, ConfigBuilder, RootCertStore, WantsVerifier};
use rustls_platform_verifier::BuilderVerifierExt;

use super::failure::{Cause, Failure};

#[derive(Default)]
pub(super) struct Tls(OnceLock<Result<ClientConfig, rustls::Error>>);

impl Tls {
    /// Trusts what the system trusts.
    pub(super) fn verifying(&self) -> Result<ClientConfig, Failure> {
        let load = || Ok(builder()?.with_platform_verifier()?.with_no_client_auth());
        self.0.get_or_init(load).clone().map_err(|cause| {
            let advice = "install ca-certificates, or set SSL_CERT_FILE";
            Failure::new(Cause::Hopeless, format!("no certificate can be verified ({cause}); {advice}"))
        })
    }

    /// Trusts nobody. A client must have settings even if it will only speak plain http.
    pub(super) fn distrusting() -> Result<ClientConfig, Failure> {
        let builder = builder().map_err(|cause| Failure::new(Cause::Hopeless, cause))?;
        Ok(builder.with_root_certificates(RootCertStore::empty()).with_no_client_auth())
    }
}

#[expect(deprecated, reason = "ring lacks post-quantum key exchange, but needs only a C compiler to build")]
fn builder() -> Result<ConfigBuilder<ClientConfig, WantsVerifier>, rustls::Error> {
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions()
}

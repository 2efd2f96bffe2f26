package dev.tufa.connectors.worker;

import dev.tufa.adapter.session.FileAccess;
import dev.tufa.formats.text.Settings;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** The option {@code ca_file}: whom a TLS connection trusts in place of Java's own list. */
public final class Authorities {
  private Authorities() {}

  /** Null without the option. */
  public static @Nullable TrustManagerFactory of(Settings options, FileAccess files) {
    String path = options.find("ca_file");
    if (path == null) {
      return null;
    }
    try (InputStream in = Files.newInputStream(files.resolve(path))) {
      KeyStore trusted = KeyStore.getInstance(KeyStore.getDefaultType());
      trusted.load(null, null);
      for (Certificate each : CertificateFactory.getInstance("X.509").generateCertificates(in)) {
        trusted.setCertificateEntry("ca" + trusted.size(), each);
      }
      TrustManagerFactory trust =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      trust.init(trusted);
      return trust;
    } catch (IOException | GeneralSecurityException e) {
      throw options.invalid("ca_file", "a file of certificates in PEM (" + e + ")");
    }
  }
}

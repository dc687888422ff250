class Yuan < Formula
  desc "Run a company's assets, and any other OpenAPI service, from an AI agent"
  homepage "@URL@/install.md"
  version "@VERSION@"
  license "MIT"

  @BREW_SOURCES@

  def install
    libexec.install Dir["yuan-*"].first => "yuan"
    chmod 0755, libexec/"yuan"
    bin.install_symlink libexec/"yuan"
    names = resources.map(&:name)
    resource("settings").stage { libexec.install "yuan.settings" } if names.include?("settings")
    resource("man").stage { man1.install Dir["*.1"] } if names.include?("man")
  end

  def caveats
    "To give your agents the skill, run: yuan skills install"
  end

  test do
    ENV["YUAN_HOME"] = testpath.to_s
    ENV["YUAN_NO_DAEMON"] = "1"
    assert_match '"ok":true', shell_output("#{bin}/yuan demo org users")
  end
end

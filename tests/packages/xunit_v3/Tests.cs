// A test project, which xunit.v3 makes an executable. Two tests fail on purpose, so that their reports are compared too.
// args: -noLogo -noColor -parallel none -reporter verbose
// varies: 'Time: [\d.]+s' "ID = '\w+'" '(?m)^ +(\S+: )?at .*\n'
using Xunit;
using Xunit.Sdk;
using Xunit.v3;

[assembly: TestCaseOrderer(typeof(AlphabeticalOrderer))]

public class AlphabeticalOrderer : ITestCaseOrderer
{
    public IReadOnlyCollection<T> OrderTestCases<T>(IReadOnlyCollection<T> cases) where T : notnull, ITestCase =>
        [.. cases.OrderBy(each => each.TestCaseDisplayName, StringComparer.Ordinal)];
}

public class Account(decimal balance)
{
    public event EventHandler<EventArgs>? Emptied;

    public decimal Balance { get; private set; } = balance;

    public void Withdraw(decimal amount)
    {
        ArgumentOutOfRangeException.ThrowIfGreaterThan(amount, Balance);
        Balance -= amount;
        if (Balance == 0)
            Emptied?.Invoke(this, EventArgs.Empty);
    }
}

public sealed class Bank : IAsyncLifetime
{
    public Dictionary<string, Account> Accounts { get; } = [];

    public async ValueTask InitializeAsync()
    {
        await Task.Yield();
        Accounts["Mei"] = new Account(100);
    }

    public ValueTask DisposeAsync() => ValueTask.CompletedTask;
}

public class AccountTests(Bank bank, ITestOutputHelper output) : IClassFixture<Bank>
{
    public static TheoryData<decimal, decimal[]> Withdrawals => new() { { 70m, [10m, 20m] }, { 0m, [100m] } };

    [Fact]
    public void FixtureIsShared() => Assert.Equivalent(new { Balance = 100m }, Assert.Contains("Mei", bank.Accounts));

    [Theory, MemberData(nameof(Withdrawals))]
    public void WithdrawalsAddUp(decimal left, decimal[] amounts)
    {
        var account = new Account(100);
        Array.ForEach(amounts, account.Withdraw);
        Assert.Equal(left, account.Balance);
    }

    [Theory, InlineData(1), InlineData(2.5), InlineData("three")]
    public void GenericTheoriesAreInstantiated<T>(T value) => Assert.IsType<T>(Assert.Single(new List<T> { value }));

    [Fact]
    public async Task OverdraftIsRefused()
    {
        var error = await Assert.ThrowsAsync<ArgumentOutOfRangeException>(() => Task.Run(() => new Account(5).Withdraw(6), TestContext.Current.CancellationToken));
        Assert.Equal("amount", error.ParamName);
    }

    [Fact]
    public void EmptyingRaisesAnEvent()
    {
        var account = new Account(5);
        Assert.Raises<EventArgs>(handler => account.Emptied += handler, handler => account.Emptied -= handler, () => account.Withdraw(5));
    }

    [Fact(Skip = "The bank pays no interest.")]
    public void InterestAccrues() => Assert.True(bank.Accounts["Mei"].Balance > 100);

    [Fact]
    public void FailsWithADifference()
    {
        output.WriteLine("comparing statements");
        Assert.Equal([("rent", 900), ("tea", 4)], new List<(string, int)> { ("rent", 900), ("tea", 5) });
    }

    [Fact]
    public void FailsWithAnException() => new Account(0).Withdraw(1);
}

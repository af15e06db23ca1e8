// An interpreter in continuation-passing style, and other recursion that needs `tail.` calls to fit on the stack.
module Program

type Expression =
    | Number of int64
    | Variable of string
    | Add of Expression * Expression
    | Let of string * Expression * Expression

let rec evaluate (scope: Map<string, int64>) expression (next: int64 -> 'result) : 'result =
    match expression with
    | Number value -> next value
    | Variable name -> next scope[name]
    | Add(left, right) -> evaluate scope left (fun a -> evaluate scope right (fun b -> next (a + b)))
    | Let(name, value, body) -> evaluate scope value (fun bound -> evaluate (scope.Add(name, bound)) body next)

[<Struct>]
type Tally = { Words: int; Letters: int64; Longest: int; Current: int }

// A state machine whose states call each other, with a struct too large for registers.
let rec betweenWords (text: string) index tally =
    if index = text.Length then tally
    elif text[index] = ' ' then betweenWords text (index + 1) tally
    else inWord text index { tally with Words = tally.Words + 1; Current = 0 }

and inWord (text: string) index tally =
    if index < text.Length && text[index] <> ' ' then
        inWord text (index + 1) { tally with Letters = tally.Letters + 1L; Current = tally.Current + 1 }
    else
        betweenWords text index { tally with Longest = max tally.Longest tally.Current }

type State<'state, 'value> = State of ('state -> ('value -> 'state -> unit) -> unit)

type StateBuilder() =
    member _.Return value = State(fun state next -> next value state)
    member _.ReturnFrom computation = computation

    member _.Bind(State first, rest) =
        State(fun state next -> first state (fun value state -> let (State second) = rest value in second state next))

let state = StateBuilder()
let change update = State(fun current next -> next () (update current))

let rec harmonic n =
    state {
        if n = 0 then
            return "done"
        else
            do! change (fun sum -> sum + 1.0 / float n)
            return! harmonic (n - 1)
    }

let rec countDown n total =
    async { if n = 0 then return total else return! countDown (n - 1) (total + int64 n) }

[<EntryPoint>]
let main _ =
    let deep = Seq.fold (fun tree n -> Add(tree, if n % 2 = 0 then Variable "x" else Number(int64 n))) (Number 0L) (seq { 1..1_000_000 })
    evaluate Map.empty (Let("x", Number 3L, deep)) (printfn "a tree 1,000,000 deep: %d")
    printfn "%A" (Let("x", Number 3L, Add(Variable "x", Number 4L)))
    printfn "%A" (betweenWords (String.replicate 500_000 "to be  continued ") 0 { Words = 0; Letters = 0L; Longest = 0; Current = 0 })
    let (State run) = harmonic 1_000_000
    run 0.0 (printfn "%s: %.6f")
    printfn "%d" (Async.RunSynchronously(countDown 200_000 0L))
    0

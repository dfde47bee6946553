from engine.rounds.general import Round

step_losses = Round.step_losses
